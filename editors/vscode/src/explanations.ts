/** A rule's page, a function's grade and the walkthrough, each where all of it can be read. */
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { Client } from "./client";
import { asRange, type GradeExplanation } from "./protocol";
import type { Server } from "./server";
import { SECTION } from "./settings";

const SCHEME = "refactorscore-rule";
const WALKTHROUGHS_LOAD_MS = 1000;

/** The pages come from the server, so none is a file that could be edited or go missing. */
export function provideRulePages(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async (uri) => (await server.ready()).execute("explainRule", [uri.query]),
  });
}

export async function showRule(server: Server, rule?: string): Promise<void> {
  rule ??= await pickRule(await server.ready());
  if (!rule) return;
  const page = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md`, query: rule });
  await vscode.commands.executeCommand("markdown.showPreviewToSide", page);
}

async function pickRule(client: Client): Promise<string | undefined> {
  const rules = await client.execute<{ id: string; title: string }[]>("listRules", []);
  const items = rules.map(({ id, title }) => ({ label: title, description: id }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Explain a rule",
    matchOnDescription: true,
  });
  return picked?.description;
}

export function linkToRule(diagnostic: vscode.Diagnostic): void {
  if (typeof diagnostic.code !== "object") return;
  const { value } = diagnostic.code;
  const target = { scheme: "command", path: `${SECTION}.showRule`, query: JSON.stringify([value]) };
  diagnostic.code = { value, target: vscode.Uri.from(target) };
}

export async function showGrade(client: Client, uri: string, line: number): Promise<void> {
  const { range, text } = await client.execute<GradeExplanation>("explainGrade", [uri, line]);
  if (!vscode.workspace.getConfiguration(SECTION).get<boolean>("display.hover")) {
    const [heading = "", ...rest] = text.split("\n");
    return void vscode.window.showInformationMessage(heading, { modal: true, detail: rest.join("\n") });
  }
  const { start } = asRange(range);
  const selection = new vscode.Range(start, start);
  await vscode.window.showTextDocument(client.protocol2CodeConverter.asUri(uri), { selection });
  await vscode.commands.executeCommand("editor.action.showHover");
}

/** VS Code reads extensions' walkthroughs only when the first one is asked for, and shows its own meanwhile. */
export async function showWalkthrough(id: string): Promise<void> {
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  await setTimeout(WALKTHROUGHS_LOAD_MS);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
}
