/** The commands that work on code, whether they come from the palette, a menu, a lens or the panel. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { choose } from "./choosing";
import { cleanUp } from "./cleanUp";
import type { Client } from "./client";
import { showGrade } from "./explanations";
import { inform } from "./messages";
import type { PreviewPane } from "./previewPane";
import { withProgress } from "./progress";
import type { ChoiceRequest } from "./protocol";
import type { Server } from "./server";
import { SECTION } from "./settings";
import { activeDocument } from "./statusBar";

/** The server's commands that can take long, with the title of their progress. */
const SLOW: Record<string, string | undefined> = {
  llmReview: "The LLM is reviewing",
  llmRefactor: "The LLM is planning",
  showSimilar: "Searching past refactorings",
};
const TAKE_A_COLUMN = ["llmReview", "llmRefactor"];

/** Runs a command of the server's, through this extension's own dialogue where it has one. */
export function runCommand(
  client: Client,
  pane: PreviewPane,
  name: string,
  args: unknown[],
): Promise<unknown> {
  const [uri, line] = args as [string, number];
  if (name === "showGrade") return showGrade(client, uri, line);
  if (name === "cleanUp") return cleanUp(client, pane, "planCleanUp", uri, line);
  if (name === "llmCleanUp") return cleanUp(client, pane, "planLlmCleanUp", uri, line);
  const title = SLOW[name];
  return title ? withProgress(client, title, name, args) : client.execute(name, args);
}

async function atCursor(
  server: Server,
  run: (client: Client, uri: string, selection: vscode.Selection) => Promise<unknown>,
): Promise<void> {
  const [document, selection] = [activeDocument(), vscode.window.activeTextEditor?.selection];
  if (!document || !selection) return inform("Put the cursor in a C, C++ or Java function first.");
  const client = await server.ready();
  await run(client, client.code2ProtocolConverter.asUri(document.uri), selection);
}

export function runAtCursor(server: Server, pane: PreviewPane, name: string): Promise<void> {
  return atCursor(server, (client, uri, { start }) => {
    const column = TAKE_A_COLUMN.includes(name) ? [start.character] : [];
    return runCommand(client, pane, name, [uri, start.line, ...column]);
  });
}

export function refactorAtCursor(server: Server, pane: PreviewPane): Promise<void> {
  return atCursor(server, async (client, uri, selection) => {
    const actions = (await client.sendRequest(lsp.CodeActionRequest.type, {
      textDocument: { uri },
      range: client.code2ProtocolConverter.asRange(selection),
      context: { diagnostics: [], only: ["refactor"], triggerKind: lsp.CodeActionTriggerKind.Invoked },
    })) as lsp.CodeAction[];
    const running = (name: string): lsp.Command | undefined =>
      actions.find(({ command }) => command?.command === `${SECTION}.${name}`)?.command;
    const request = running("choose")?.arguments?.[0] as ChoiceRequest | undefined;
    if (request) return choose(client, pane, request);
    const refused = actions.find(({ kind, disabled }) => disabled && kind !== "refactor.llm");
    const reason = running("showReason")?.title ?? refused?.disabled?.reason;
    inform(reason ? `${reason}.` : "There is no refactoring here. Try a finding, or select some statements.");
  });
}
