/** The lists of functions, worst first, for a file and for the workspace. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { WorkDoneProgress } from "vscode-languageclient/node";
import type { Client } from "./client";
import { count, plainText } from "./messages";
import type { FunctionReport, WorkspaceReport } from "./protocol";
import type { Server } from "./server";
import { activeDocument } from "./statusBar";

interface FunctionItem extends vscode.QuickPickItem {
  location: vscode.Location;
}

export async function showFunctions(server: Server): Promise<void> {
  const document = activeDocument();
  if (!document) return inform("Open a C, C++ or Java file to see the grades of its functions.");
  const client = await server.ready();
  const report = await client.fileReport(document);
  if (!report?.functions.length)
    return inform(`RefactorScore has nothing to list: ${report?.reason ?? "it has no functions"}.`);
  const items = report.functions.map((entry) => functionItem(client, entry, document.uri));
  await pick(`${vscode.workspace.asRelativePath(document.uri)}: ${report.label}`, items);
}

export async function showWorkspaceGrade(server: Server): Promise<void> {
  if (!vscode.workspace.workspaceFolders?.length) return inform("Open a folder to grade it.");
  const client = await server.ready();
  const report = await gradeWorkspace(client);
  if (!report) return;
  if (!report.files && !report.skipped)
    return inform("RefactorScore found no C, C++ or Java files in the workspace.");
  const skipped = report.skipped ? `, ${report.skipped} not analysed` : "";
  const title = `Workspace: ${report.label} · ${count(report.files, "file")}${skipped}`;
  if (!report.functions.length) return inform(title);
  const items = report.functions.map((entry) => {
    const uri = client.protocol2CodeConverter.asUri(entry.uri);
    const detail = `${vscode.workspace.asRelativePath(uri)}:${entry.range.start.line + 1}`;
    return { ...functionItem(client, entry, uri), detail };
  });
  await pick(title, items);
}

/** Undefined when the user cancels. */
async function gradeWorkspace(client: Client): Promise<WorkspaceReport | undefined> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Grading the workspace",
    cancellable: true,
  };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (step) => {
      if (step.kind === "end") return;
      const percentage = step.percentage ?? shown;
      progress.report({ message: plainText(step.message ?? ""), increment: percentage - shown });
      shown = percentage;
    });
    try {
      const report = await client.execute<WorkspaceReport>("gradeWorkspace", [], cancellation, workDoneToken);
      return cancellation.isCancellationRequested ? undefined : report;
    } catch (error) {
      if (cancellation.isCancellationRequested) return undefined;
      throw error;
    } finally {
      listener.dispose();
    }
  });
}

function functionItem(client: Client, entry: FunctionReport, uri: vscode.Uri): FunctionItem {
  const facts = [entry.label, count(entry.lines, "line"), `complexity ${entry.cognitiveComplexity ?? entry.complexity}`];
  if (entry.findings) facts.push(count(entry.findings, "finding"));
  return {
    label: entry.name,
    iconPath: new vscode.ThemeIcon("symbol-function"),
    description: facts.join(" · "),
    location: new vscode.Location(uri, client.protocol2CodeConverter.asRange(entry.range)),
  };
}

async function pick(title: string, items: FunctionItem[]): Promise<void> {
  const chosen = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: "Go to a function (worst first)",
    matchOnDetail: true,
    // A grade of the workspace takes minutes, and a stray click must not lose it.
    ignoreFocusOut: items.some((item) => item.detail),
  });
  if (chosen) await vscode.window.showTextDocument(chosen.location.uri, { selection: chosen.location.range });
}

function inform(message: string): void {
  void vscode.window.showInformationMessage(plainText(message));
}
