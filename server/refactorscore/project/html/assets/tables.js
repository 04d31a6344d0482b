const FIRST_ROWS = 15;
const MORE_ROWS = 100;

// A column has a `name`, a `key` to sort by, and perhaps a `cell` and a `kind`. Returns a function that filters it.
function sortableTable(selector, { rows, columns, firstBy, noun, hint, textOf }) {
  let [order, descending, limit] = [columns[firstBy], true, FIRST_ROWS];
  const body = element("tbody");
  const status = element("span", { class: "soft", role: "status" });
  const search = element("input", { type: "search", placeholder: hint, "aria-label": hint, oninput: () => draw(FIRST_ROWS) });
  const more = element("button", { class: "more", onclick: () => draw(limit + MORE_ROWS) }, "Show more");
  const headings = columns.map((column) =>
    element("th", { class: column.kind }, element("button", { onclick: () => sortBy(column) }, column.name)),
  );

  function sortBy(column) {
    [order, descending] = [column, column === order ? !descending : column.kind !== "name"];
    draw(limit);
  }

  function draw(count) {
    limit = count;
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => words.every((word) => textOf(row).toLowerCase().includes(word)));
    const compare = (a, b) => (a > b) - (a < b);
    found.sort((a, b) => compare(order.key(a), order.key(b)) * (descending ? -1 : 1));
    const cell = (column, row) => element("td", { class: column.kind }, column.cell?.(row) ?? number(column.key(row)));
    body.replaceChildren(...found.slice(0, limit).map((row) => element("tr", {}, columns.map((column) => cell(column, row)))));
    headings.forEach((heading, at) => {
      heading.ariaSort = columns[at] !== order ? null : descending ? "descending" : "ascending";
    });
    status.textContent = `${number(Math.min(limit, found.length))} of ${counted(found.length, noun)}`;
    more.hidden = found.length <= limit;
  }

  const table = element("table", {}, element("thead", {}, element("tr", {}, headings)), body);
  addTo(selector, element("div", { class: "tools" }, search, status), element("div", { class: "scroll" }, table), more);
  draw(limit);
  return (text) => {
    search.value = text;
    draw(FIRST_ROWS);
  };
}

const countColumn = (name, key) => ({ name, key, kind: "number" });
const gradeColumn = { name: "Grade", key: (row) => row.score ?? -1, cell: badge };

function showHotspots() {
  const highest = report.hotspots[0]?.priority || 1;
  const columns = [
    { name: "Priority", key: (row) => row.priority, cell: (row) => [number(Math.round(row.priority)), meter(row.priority / highest)] },
    {
      name: "Function",
      kind: "name",
      key: (row) => row.qualified_name.toLowerCase(),
      cell: (row) => [
        element("a", { class: "clip", href: linkTo(row.path, row.start_line), title: row.qualified_name }, row.qualified_name),
        element("span", { class: "clip soft", title: row.path }, `${shortPath(row.path)}:${row.start_line}`),
      ],
    },
    gradeColumn,
    countColumn("Lines", (row) => row.end_line - row.start_line + 1),
    countColumn("Complexity", (row) => row.cognitive_complexity),
    { name: "Smells", key: (row) => row.smells.length, cell: (row) => row.smells.map((rule) => element("span", { class: "chip" }, rule)) },
  ];
  const historyColumns = [
    countColumn("Commits", (row) => row.commits),
    countColumn("Fixes", (row) => row.fixes),
    countColumn("Refactorings", (row) => row.refactorings),
    { name: "Last change", kind: "number", key: (row) => row.last_changed ?? "", cell: (row) => row.last_changed ?? "–" },
  ];
  if (report.historyNote) addTo("#hotspots", note(`Ranked with ${report.head ? "little" : "no"} history: ${report.historyNote}.`));
  sortableTable("#hotspots", {
    rows: report.hotspots,
    columns: report.head ? [...columns, ...historyColumns] : columns,
    firstBy: 0,
    noun: "hotspot",
    hint: "Filter by function, path or smell",
    textOf: (row) => [row.qualified_name, row.path, ...row.smells].join(" "),
  });
}

// The end of a long path says the most.
function shortPath(path) {
  const parts = path.split("/");
  return parts.length > 4 ? [parts[0], "…", ...parts.slice(-2)].join("/") : path;
}

function showFilesAndRules() {
  const link = (row) => element("a", { class: "clip", href: linkTo(row.path), title: row.path }, shortPath(row.path));
  // While the filter names rules, only their findings are counted.
  const countedRules = (row) => {
    const words = document.querySelector("#files input").value.toLowerCase().split(/\s+/);
    const chosen = Object.keys(row.rules).filter((rule) => words.includes(rule));
    return chosen.length ? chosen : Object.keys(row.rules);
  };
  const filterFiles = sortableTable("#files", {
    rows: report.files,
    columns: [
      { name: "File", kind: "name", key: (row) => row.path.toLowerCase(), cell: link },
      gradeColumn,
      countColumn("Lines", (row) => row.lines),
      countColumn("Findings", (row) => sum(countedRules(row), (rule) => row.rules[rule])),
    ],
    firstBy: 1,
    noun: "file",
    hint: "Filter by path or rule",
    textOf: (row) => [row.path, ...Object.keys(row.rules)].join(" "),
  });
  const button = (rule) =>
    element(
      "button",
      { class: "rule", title: rule.what.replaceAll("`", "'"), onclick: () => filterFiles(rule.id) },
      element("span", {}, rule.title),
      element("b", {}, number(rule.count)),
      meter(rule.count / report.rules[0].count),
    );
  addTo("#rules", report.rules.length ? report.rules.map(button) : note("There are no findings."));
}

function showSkipped() {
  if (!report.skipped.length) return document.querySelector("#skipped").remove();
  const text = (name, key) => ({ name, kind: "name", key, cell: key });
  sortableTable("#skipped", {
    rows: report.skipped,
    columns: [text("Path", (row) => row.path), text("Reason", (row) => row.reason)],
    firstBy: 1,
    noun: "path",
    hint: "Filter by path or reason",
    textOf: (row) => `${row.path} ${row.reason}`,
  });
}
