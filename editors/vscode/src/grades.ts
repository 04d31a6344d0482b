/** The list of a file's functions, worst first. */
import * as vscode from "vscode";
import type { Client } from "./client";
import { inform } from "./messages";
import type { FunctionReport } from "./protocol";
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

function functionItem(client: Client, entry: FunctionReport, uri: vscode.Uri): FunctionItem {
  return {
    label: entry.name,
    iconPath: new vscode.ThemeIcon("symbol-function"),
    description: `${entry.label} · ${entry.detail}`,
    location: new vscode.Location(uri, client.protocol2CodeConverter.asRange(entry.range)),
  };
}

async function pick(title: string, items: FunctionItem[]): Promise<void> {
  const chosen = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: "Go to a function (worst first)",
  });
  if (chosen) await vscode.window.showTextDocument(chosen.location.uri, { selection: chosen.location.range });
}
