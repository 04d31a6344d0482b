/** The text of a preview: its grades and notes, then its diff, as code that the editor can colour. */
import type { Preview } from "./protocol";

const MOST_REMOVED_LINES_SHOWN = 6;

export interface PageLine {
  text: string;
  change?: "added" | "removed";
}

/** Long removals from `highlightedFile` are cut short, so that a new function and its call are in view together. */
export function pageOf(preview: Preview, highlightedFile: string, blankLines: number): PageLine[] {
  const heading = [...preview.grades, ...preview.notes].map((line) => `// ${line.replace(/\s+/g, " ")}`);
  const page: PageLine[] = [...Array<string>(blankLines).fill(""), ...heading].map((text) => ({ text }));
  for (const { name, diff } of preview.files) {
    const lines = diff
      .split("\n")
      .slice(2, -1)
      .flatMap((line) => linesOf(line, name));
    page.push(...(preview.verified && name === highlightedFile ? shortened(lines) : lines));
  }
  return page;
}

function linesOf(line: string, file: string): PageLine[] {
  const hunk = /^@@ -(\d+)/.exec(line);
  if (hunk) return [{ text: "" }, { text: `// ---- ${file}:${hunk[1] ?? ""} ----` }];
  const change = line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : undefined;
  return [{ text: line.slice(1), change }];
}

function shortened(lines: PageLine[]): PageLine[] {
  const runs: PageLine[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run && run[0]?.change === line.change) run.push(line);
    else runs.push([line]);
  }
  return runs.flatMap((run) => {
    const first = run.find(({ text }) => text.trim());
    if (first?.change !== "removed" || run.length <= MOST_REMOVED_LINES_SHOWN) return run;
    const indent = /^\s*/.exec(first.text)?.[0] ?? "";
    return [{ text: `${indent}// ${run.length} lines, highlighted in your file`, change: "removed" }];
  });
}
