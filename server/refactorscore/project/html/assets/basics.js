// The scripts are joined into one module. Text reaches the page only as text nodes and attribute values.

const report = JSON.parse(document.getElementById("data").textContent);
const GRADES = [..."ABCDF"];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const addTo = (selector, ...children) => fill(document.querySelector(selector), {}, children);

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, of = (item) => item) => items.reduce((total, item) => total + of(item), 0);

const gradeClass = ({ grade }) => `grade-${grade ?? "none"}`;
function gradeLabel({ grade, score, isTypical, hasNothingToGrade }) {
  if (!grade) return hasNothingToGrade ? "no functions" : "not graded";
  return isTypical ? `around ${grade}` : `${grade} (${Math.floor(score)})`;
}
const badge = (graded) => element("span", { class: `badge ${gradeClass(graded)}` }, gradeLabel(graded));
const note = (text) => element("p", { class: "note" }, text);
// Messages mark code with backticks.
const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));
const meter = (share, kind = "") =>
  element("span", { class: `meter ${kind}` }, element("span", { style: { width: `${100 * share}%` } }));

// A file is linked by its path, so that a link still works in next week's report.
const linkTo = (path, line = 0) => `#${new URLSearchParams(line ? { file: path, line } : { file: path })}`;

// The scores of each grade. F has no upper end, so it is drawn as wide as D.
function gradeBands() {
  const edges = [0, ...report.cutoffs, 2 * report.cutoffs[3] - report.cutoffs[2]];
  return GRADES.map((grade, rank) => ({ grade, from: edges[rank], to: edges[rank + 1] }));
}
