/** Shows a refactoring before it is applied: its code is highlighted, and its diff opens beside it. */
import * as path from "node:path";
import * as vscode from "vscode";
import { asRange, type Preview } from "./protocol";

const SCHEME = "refactorscore-preview";
const WIDTH_OF_NOTES = /(.{1,64})(?:\s+|$)/g;

/**
 * The two sides of a unified diff, under the preview's grades and notes.
 *
 * Only the changed parts are kept. So a new function and its call are in view together, as are several files.
 */
function sidesOf(preview: Preview): { before: string; after: string } {
  const notes = preview.notes.flatMap((note) => note.match(WIDTH_OF_NOTES) ?? []);
  const heading = [...preview.grades, ...notes].map((line) => `// ${line.trimEnd()}`);
  const [before, after] = [[...heading], [...heading]];
  for (const file of preview.files) {
    const lines = file.diff.split(/\r?\n/).slice(2);
    for (const line of lines) {
      const hunk = /^@@ -(\d+)/.exec(line);
      const text = hunk ? `\n// ── ${file.name}:${hunk[1] ?? ""} ──` : line.slice(1);
      if (hunk || /^[- ]/.test(line)) before.push(text);
      if (hunk || /^[+ ]/.test(line)) after.push(text);
    }
  }
  return { before: `${before.join("\n")}\n`, after: `${after.join("\n")}\n` };
}

export class PreviewPane implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.findMatchForeground"),
  });
  private texts = { before: "", after: "" };
  /** Opening and closing take time, so each waits for the one before it. */
  private queue: Promise<unknown> = Promise.resolve();
  private source?: { editor: vscode.TextEditor; top: vscode.Range | undefined };

  provideTextDocumentContent(uri: vscode.Uri): string {
    return uri.query === "before" ? this.texts.before : this.texts.after;
  }

  /** Runs a dialogue that calls `show`. Afterwards the user is back on their code, however it ends. */
  async during<Result>(uri: vscode.Uri, dialogue: () => Promise<Result>): Promise<Result> {
    const isSource = (each?: vscode.TextEditor): boolean => each?.document.uri.toString() === uri.toString();
    const editor =
      [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(isSource) ??
      (await vscode.window.showTextDocument(uri));
    const source = (this.source = { editor, top: editor.visibleRanges[0] });
    const version = editor.document.version;
    try {
      return await dialogue();
    } finally {
      // Another dialogue may have taken the pane over.
      if (this.source === source) {
        this.source = undefined;
        await this.inTurn(async () => {
          const shown = await this.close(editor);
          const isUntouched = editor.document.version === version;
          if (isUntouched && source.top) shown.revealRange(source.top, vscode.TextEditorRevealType.Default);
        });
      }
    }
  }

  /** `ranges` narrows the highlight, as to one step of several. */
  show(preview: Preview, ranges = preview.ranges): void {
    const editor = this.source?.editor;
    if (!editor) return;
    const marked = ranges.map(asRange);
    const height = (range: vscode.Range): number => range.end.line - range.start.line;
    const [tallest] = marked.toSorted((a, b) => height(b) - height(a));
    editor.setDecorations(this.highlight, marked);
    if (tallest) editor.revealRange(tallest, vscode.TextEditorRevealType.InCenter);
    this.texts = sidesOf(preview);
    void this.inTurn(() => this.openDiff(editor));
  }

  dispose(): void {
    vscode.Disposable.from(this.registration, this.highlight, this.changes).dispose();
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.queue.then(step);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async openDiff(editor: vscode.TextEditor): Promise<void> {
    const { fileName, languageId } = editor.document;
    // The suffix gives both sides the file's colours.
    const name = `/${path.parse(fileName).name}.${languageId}`;
    const sides = ["before", "after"].map((query) => vscode.Uri.from({ scheme: SCHEME, path: name, query }));
    for (const side of sides) this.changes.fire(side);
    if (this.tabs().length) return;
    // Beside the code and pinned, so that it takes the place of no preview tab.
    const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
    await vscode.commands.executeCommand("vscode.diff", ...sides, "Preview", options);
    for (const each of vscode.window.visibleTextEditors) {
      if (each.document.uri.scheme === SCHEME)
        each.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.Off };
    }
  }

  private async close(editor: vscode.TextEditor): Promise<vscode.TextEditor> {
    editor.setDecorations(this.highlight, []);
    await vscode.window.tabGroups.close(this.tabs());
    return vscode.window.showTextDocument(editor.document, editor.viewColumn);
  }

  private tabs(): vscode.Tab[] {
    return vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME);
  }
}
