import * as vscode from "vscode";
import { count } from "./messages";
import { DOCUMENTS, type FileReport } from "./protocol";
import type { Server, ServerState } from "./server";
import { showsStatusBar } from "./settings";

interface Status {
  text: string;
  tooltip: string;
  command: string;
}

const WITHOUT_REPORT: Record<ServerState, Status> = {
  locating: {
    text: "$(cloud-download) RefactorScore",
    tooltip: "The server is not installed yet. Click to install it.",
    command: "refactorscore.restart",
  },
  starting: {
    text: "$(loading~spin) RefactorScore",
    tooltip: "The server is starting. Click to show its log.",
    command: "refactorscore.showLog",
  },
  running: {
    text: "$(pulse) Grading…",
    tooltip: "RefactorScore is grading this file. Click to show its log.",
    command: "refactorscore.showLog",
  },
  stopped: {
    text: "$(warning) RefactorScore",
    tooltip: "The server is not running. Click to start it.",
    command: "refactorscore.restart",
  },
};

export function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && vscode.languages.match(DOCUMENTS, document) ? document : undefined;
}

function statusOf(report: FileReport): Status {
  const lines = [`RefactorScore: ${report.label}`];
  if (report.grade)
    lines.push("Grades run from A to F. The higher the number, the more the code needs refactoring.");
  if (report.reason) lines.push(report.reason);
  if (report.functions.length)
    lines.push(`Click to list ${count(report.functions.length, "function")}, worst first.`);
  return {
    text: `$(pulse) ${report.label}`,
    tooltip: lines.join("\n"),
    command: "refactorscore.showFunctions",
  };
}

/** The active file's grade, or the state of the server while there is none. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("grade", vscode.StatusBarAlignment.Right, 200);
  private readonly listeners: vscode.Disposable[];
  private request?: vscode.CancellationTokenSource;
  /** The document whose grade is showing. That grade stays up while a newer one is worked out. */
  private graded?: vscode.TextDocument;

  constructor(private readonly server: Server) {
    this.item.name = "RefactorScore";
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor(() => this.update()),
      // A change of language mode closes the document and opens it again.
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (document === vscode.window.activeTextEditor?.document) void this.update();
      }),
      server.onDidChange((uri) => {
        if (!uri || uri.toString() === activeDocument()?.uri.toString()) void this.update();
      }),
    ];
  }

  async update(): Promise<void> {
    this.request?.cancel();
    const document = showsStatusBar() ? activeDocument() : undefined;
    const client = this.server.client;
    if (!client || !document || document !== this.graded) {
      this.graded = undefined;
      this.show(document && WITHOUT_REPORT[this.server.state]);
    }
    if (!client || !document) return;

    const request = (this.request = new vscode.CancellationTokenSource());
    // A request fails when it is overtaken or the server stops, and both bring another update.
    const report = await client.fileReport(document, request.token).catch(() => null);
    if (!report || request.token.isCancellationRequested) return;
    this.graded = document;
    this.show(statusOf(report));
  }

  dispose(): void {
    this.request?.cancel();
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private show(status: Status | undefined): void {
    if (status) Object.assign(this.item, status).show();
    else this.item.hide();
  }
}
