const LINES_PER_BLOCK = 200;
const LONG_FILE = 3000;
const MOST_COLOURED_CHARACTERS = 1_000_000;
const KEYWORDS = `abstract auto bool boolean break case catch char class const constexpr continue default delete do double
  else enum extends extern false final finally float for goto if implements import inline instanceof int interface long
  namespace new null nullptr override package private protected public return short sizeof static struct switch template
  this throw throws true try typedef typename union unsigned using virtual void volatile while`.split(/\s+/);
const TOKENS = new RegExp(
  String.raw`(?<comment>//[^\n]*|/\*[^]*?(?:\*/|$))|(?<string>"(?:[^"\\\n]|\\[^\n]){0,2000}"|'(?:[^'\\\n]|\\[^\n]){1,8}')` +
    String.raw`|(?<keyword>#[a-z]+|\b(?:${KEYWORDS.join("|")})\b)`,
  "g",
);

async function detailsOf(position) {
  const packed = atob(document.getElementById(`chunk-${report.files[position].chunk}`).textContent);
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(unpacked).json())[position];
}

// For each line, its pieces of text and coloured spans.
function colouredLines(text) {
  const lines = [[]];
  const add = (piece, kind) =>
    piece.split("\n").forEach((part, at) => {
      if (at) lines.push([]);
      if (part) lines.at(-1).push(kind ? element("span", { class: kind }, part) : part);
    });
  let done = 0;
  for (const match of text.length <= MOST_COLOURED_CHARACTERS ? text.matchAll(TOKENS) : []) {
    add(text.slice(done, match.index));
    add(match[0], Object.keys(match.groups).find((kind) => match.groups[kind]));
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return lines;
}

function findingNote({ rule, line, end, message }) {
  const place = end > line ? `Lines ${line}–${end}` : `Line ${line}`;
  const title = report.rules.find(({ id }) => id === rule).title;
  return element("div", { class: "finding" }, element("b", {}, title), withCode(message), element("span", { class: "soft" }, ` ${place} · ${rule}`));
}

function codeListing({ text, note: absence, shades, findings, unparsed }) {
  if (text === undefined) return element("div", { class: "code" }, note(absence), findings.map(findingNote));
  const notes = Map.groupBy(findings, (finding) => finding.line);
  const lines = colouredLines(text);
  const isUnparsed = new Uint8Array(lines.length + 1);
  for (const [first, last] of unparsed) isUnparsed.fill(1, first, last + 1);
  const listing = element("div", { class: `code ${lines.length > LONG_FILE ? "long" : ""}`, tabindex: 0 });
  lines.forEach((pieces, at) => {
    if (at % LINES_PER_BLOCK === 0) listing.append(element("div", { class: "block" }));
    const [line, shade] = [at + 1, Number(shades[at])];
    const attributes = {
      class: `row ${shade ? `shaded shade-${shade}` : ""} ${isUnparsed[line] ? "unparsed" : ""}`,
      "data-line": line,
      title: isUnparsed[line] ? "Not analysed for smells: this code does not parse" : null,
    };
    fill(listing.lastChild, {}, [element("div", attributes, pieces), notes.get(line)?.map(findingNote)]);
  });
  return listing;
}

function outline(file, { functions, findings }) {
  const entry = (line, name, detail) =>
    element("a", { href: linkTo(file.path, line), title: name }, element("span", { class: "clip" }, name), detail);
  return element(
    "aside",
    {},
    element("h2", {}, counted(findings.length, "finding")),
    findings.map(({ line, rule }) => entry(line, rule, element("span", { class: "soft" }, line))),
    element("h2", {}, `${counted(functions.length, "function")}, worst first`),
    functions.toSorted((a, b) => b.score - a.score).map((each) => entry(each.line, each.name, badge(each))),
  );
}

async function sourceView(position) {
  const [file, details] = [report.files[position], await detailsOf(position)];
  const header = element(
    "header",
    {},
    element("a", { href: "#" }, "← Overview"),
    element("h1", {}, file.path),
    badge(file),
    element("span", { class: "soft" }, counted(file.lines, "line")),
    element("span", { class: "key shaded shade-3" }, "Resembles code that gets refactored"),
  );
  return [header, outline(file, details), codeListing(details)];
}
