import * as vscode from "vscode";
import { choose, confirm } from "./choosing";
import { refactorAtCursor, runAtCursor, runCommand } from "./codeCommands";
import { Environment } from "./environment";
import { provideRulePages, showRule, showWalkthrough } from "./explanations";
import { showFunctions } from "./grades";
import { Launcher } from "./launcher";
import { showError } from "./messages";
import { Panel, Row } from "./panel";
import { PreviewPane } from "./previewPane";
import type { ChoiceRequest } from "./protocol";
import { Server } from "./server";
import { askForApiKey, SECTION } from "./settings";
import { StatusBar } from "./statusBar";

/** The palette has each as `…Here`, since the client library registers the server's own names. */
const AT_THE_CURSOR = ["cleanUp", "showGrade", "showSimilar", "llmReview", "llmRefactor", "llmCleanUp"];

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("RefactorScore", { log: true });
  const pane = new PreviewPane();
  const server = new Server(new Launcher(new Environment(context, log)), context.secrets, log, {
    runCommand: (client, name, args) => runCommand(client, pane, name, args),
    confirm: (request) => confirm(pane, request),
  });
  const [statusBar, panel] = [new StatusBar(server), new Panel(server)];
  const sendSettings = (): Promise<void> => server.sendSettings().catch(showError);

  context.subscriptions.push(
    log,
    pane,
    panel,
    statusBar,
    provideRulePages(server),
    command("restart", () => server.restart()),
    command("showLog", () => log.show(true)),
    command("showWalkthrough", () => showWalkthrough(`${context.extension.id}#start`)),
    command("showFunctions", () => showFunctions(server)),
    command("showWorkspaceGrade", () => panel.reveal("worst")),
    command("showHotspots", () => panel.reveal("hotspots")),
    command("showChanges", () => panel.reveal("changes")),
    command("refreshPanel", () => panel.refresh()),
    command("showRule", (rule) => showRule(server, typeof rule === "string" ? rule : undefined)),
    command("setApiKey", () => askForApiKey(context.secrets)),
    command("choose", async (request) => choose(await server.ready(), pane, request as ChoiceRequest)),
    codeCommand("refactorHere", () => refactorAtCursor(server, pane)),
    ...AT_THE_CURSOR.map((name) => codeCommand(`${name}Here`, () => runAtCursor(server, pane, name))),
    context.secrets.onDidChange(sendSettings),
    vscode.workspace.onDidGrantWorkspaceTrust(sendSettings),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration(SECTION)) return;
      void (change.affectsConfiguration(`${SECTION}.server`) ? server.restart() : sendSettings());
      void statusBar.update();
    }),
  );
  running = server;
  // Not awaited: the start may wait for an answer to the install prompt.
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Given a row of the panel, it goes to that code first. */
function codeCommand(name: string, run: () => Promise<void>): vscode.Disposable {
  return command(name, async (row) => {
    if (row instanceof Row)
      await vscode.window.showTextDocument(row.location.uri, { selection: row.location.range });
    await run();
  });
}

function command(name: string, run: (argument: unknown) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`${SECTION}.${name}`, async (argument: unknown) => {
    try {
      await run(argument);
    } catch (error) {
      showError(error);
    }
  });
}
