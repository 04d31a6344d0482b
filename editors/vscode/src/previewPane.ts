/** Shows a refactoring before it is applied: its code is highlighted, and its diff opens beside it. */
import * as path from "node:path";
import * as vscode from "vscode";
import { pageOf, type PageLine } from "./previewPage";
import { asRange, type Preview } from "./protocol";

const SCHEME = "refactorscore-preview";
/** A row of a list is 22 pixels high, and a line of code 19. */
const LINES_FOR_A_ROW = 22 / 19;
const [FEWEST_LINES_COVERED, MOST_LINES_COVERED] = [3, 18];

function linesUnder(list: readonly vscode.QuickPickItem[]): number {
  const rows = list.length + list.filter(({ detail }) => detail).length;
  return Math.min(Math.max(Math.ceil(rows * LINES_FOR_A_ROW), FEWEST_LINES_COVERED), MOST_LINES_COVERED);
}

function lineStyle(colour: string, sign: string): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: colour ? new vscode.ThemeColor(`diffEditor.${colour}LineBackground`) : undefined,
    before: { contentText: sign, width: "2ch", color: new vscode.ThemeColor("editorLineNumber.foreground") },
  });
}

/** The diff is a page of its own. VS Code's diff editor would match the moved code, and show all else as moved. */
export class PreviewPane implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.findMatchForeground"),
  });
  private readonly styles = new Map<PageLine["change"], vscode.TextEditorDecorationType>([
    ["added", lineStyle("inserted", "+")],
    ["removed", lineStyle("removed", "-")],
    [undefined, lineStyle("", "\u00a0")],
  ]);
  /** VS Code fetches a changed page in its own time. */
  private readonly listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (document.uri.scheme === SCHEME) this.decorate();
  });
  private page: PageLine[] = [];
  /** Opening and closing take time, so each waits for the one before it. */
  private queue: Promise<unknown> = Promise.resolve();
  private source?: { editor: vscode.TextEditor; top: vscode.Range | undefined };

  provideTextDocumentContent(): string {
    return this.page.map(({ text }) => text).join("\n");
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
          else shown.revealRange(shown.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
        });
      }
    }
  }

  /** `list` is the open list of choices, which lies over the top of the code and of the page. */
  show(preview: Preview, list: readonly vscode.QuickPickItem[] = []): void {
    const editor = this.source?.editor;
    if (!editor) return;
    const marked = preview.ranges.map(asRange).sort((a, b) => a.start.compareTo(b.start));
    const [main, covered] = [marked.find((range) => !range.isSingleLine) ?? marked[0], linesUnder(list)];
    editor.setDecorations(this.highlight, marked);
    if (main) {
      const top = Math.max(main.start.line - covered, 0);
      editor.revealRange(new vscode.Range(top, 0, top, 0), vscode.TextEditorRevealType.AtTop);
    }
    this.page = pageOf(preview, path.basename(editor.document.fileName), covered);
    void this.inTurn(() => this.openDiff(editor));
  }

  dispose(): void {
    vscode.Disposable.from(
      this.registration,
      this.highlight,
      this.changes,
      this.listener,
      ...this.styles.values(),
    ).dispose();
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.queue.then(step);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private async openDiff(editor: vscode.TextEditor): Promise<void> {
    // package.json gives these names languages of their own, which have the file's colours and wrap long lines.
    const language = editor.document.languageId === "java" ? "Java" : "C or C++";
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/Preview (${language})` });
    this.changes.fire(uri);
    if (!this.tabs().length) {
      // Beside the code and pinned, so that it takes the place of no preview tab.
      const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
      await vscode.window.showTextDocument(uri, options);
    }
    this.decorate();
  }

  private decorate(): void {
    const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.scheme === SCHEME);
    for (const [change, style] of this.styles) {
      const rows = this.page.flatMap((line, row) => (line.change === change ? [row] : []));
      shown?.setDecorations(
        style,
        rows.map((row) => new vscode.Range(row, 0, row, 0)),
      );
    }
    shown?.revealRange(new vscode.Range(0, 0, 0, 0));
  }

  private async close(editor: vscode.TextEditor): Promise<vscode.TextEditor> {
    editor.setDecorations(this.highlight, []);
    // The focus moves first. Once the diff has gone, the user may already have opened something else.
    const shown = await vscode.window.showTextDocument(editor.document, editor.viewColumn);
    await vscode.window.tabGroups.close(this.tabs(), true);
    return shown;
  }

  private tabs(): vscode.Tab[] {
    return vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === SCHEME);
  }
}
