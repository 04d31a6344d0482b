function showSummary() {
  const { own, head } = report;
  const facts = {
    Files: own.files,
    Lines: own.lines,
    Functions: sum(Object.values(report.functions)),
    Findings: sum(report.rules, (rule) => rule.count),
  };
  addTo(
    "#summary",
    element(
      "div",
      { class: `medal ${gradeClass(own)}` },
      own.grade ? [element("b", {}, own.grade), `score ${Math.floor(own.score)}`] : "Not graded",
    ),
    element(
      "div",
      {},
      element("h1", {}, report.project),
      head && element("p", { class: "soft" }, `Working tree at commit ${head.id.slice(0, 10)} of ${head.date}`),
      own.grade && gradeScale(own),
      element("p", { class: "soft" }, own.grade ? MEANING : "None of the project's own C, C++ or Java files has a function to grade."),
      apart("Third-party code", report.vendored),
      apart("Generated code", report.generated),
    ),
    element(
      "dl",
      { class: "facts" },
      Object.entries(facts).map(([name, value]) =>
        element("div", {}, element("dt", {}, name), element("dd", {}, number(value))),
      ),
    ),
  );
}

const MEANING = "The mean of the files' scores, weighted by the code in their functions. Lower is better.";

function apart(name, totals) {
  const size = `${counted(totals.files, "file")}, ${counted(totals.lines, "line")}`;
  return totals.files > 0 && element("p", { class: "soft" }, `${name}, graded apart: ${gradeLabel(totals)}, ${size}.`);
}

function gradeScale({ grade, score }) {
  const bands = gradeBands();
  const rank = GRADES.indexOf(grade);
  const within = Math.min(1, (score - bands[rank].from) / (bands[rank].to - bands[rank].from));
  return element(
    "div",
    { class: "scale" },
    bands.map((band) =>
      element(
        "span",
        { class: gradeClass(band) },
        element("b", {}, band.grade),
        ` ${Math.ceil(band.from)}${band.grade === "F" ? "+" : `–${Math.ceil(band.to) - 1}`}`,
      ),
    ),
    element("i", { style: { left: `${(100 * (rank + within)) / bands.length}%` } }),
  );
}

function showDistribution() {
  const functions = sum(Object.values(report.functions));
  const cell = (count, total, grade) => {
    const share = count / Math.max(total, 1);
    const percent = count && share < 0.005 ? "<1" : Math.round(100 * share);
    const label = [number(count), element("span", { class: "soft" }, ` · ${percent}%`)];
    return element("td", {}, label, meter(share, gradeClass({ grade })));
  };
  const rows = GRADES.map((grade) =>
    element(
      "tr",
      {},
      element("td", { style: { width: "1%" } }, element("span", { class: `badge ${gradeClass({ grade })}` }, grade)),
      cell(report.files.filter((file) => file.grade === grade).length, report.files.length, grade),
      cell(report.functions[grade] ?? 0, functions, grade),
    ),
  );
  const head = element("tr", {}, ["Grade", "Files", "Functions"].map((name) => element("th", {}, name)));
  addTo("#distribution", element("table", { class: "spread" }, element("thead", {}, head), element("tbody", {}, rows)));
}
