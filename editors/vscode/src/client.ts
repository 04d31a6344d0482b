import * as readline from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { linkToRule } from "./explanations";
import { inform, showError } from "./messages";
import { provideCodeActions } from "./quickFixes";
import { NEUTRAL_FOLDER } from "./programs";
import { DOCUMENTS, type ConfirmRequest, type FileReport } from "./protocol";
import { SECTION } from "./settings";

/** Where the extension takes over from the client library's plain messages. */
export interface Dialogues {
  runCommand: (client: Client, name: string, args: unknown[]) => Promise<unknown>;
  confirm: (request: ConfirmRequest) => Promise<number | null>;
}

export interface ClientHooks {
  dialogues: Dialogues;
  log: vscode.LogOutputChannel;
  settings: () => Promise<object>;
  /** The server has a new analysis of a document. */
  onAnalysed: (uri: vscode.Uri) => void;
  /** The server saw a commit or a checkout. */
  onRepositoryChanged: () => void;
  /** The connection ended without being asked to. */
  onClosed: () => void;
}

/** The connection to one server process. It is never restarted: a new one takes its place. */
export class Client extends lsp.LanguageClient {
  constructor(program: string, settings: object, hooks: ClientHooks) {
    super(
      SECTION,
      "RefactorScore",
      { command: program, args: ["serve", "--stdio"], options: { cwd: NEUTRAL_FOLDER } },
      clientOptions(settings, hooks),
    );
    this.middleware.executeCommand = (command, args) =>
      hooks.dialogues.runCommand(this, command.replace(`${SECTION}.`, ""), args).catch(showError);
    this.onRequest("refactorscore/confirm", hooks.dialogues.confirm);
    this.onNotification("refactorscore/repositoryChanged", hooks.onRepositoryChanged);
    this.onNotification(lsp.ShowMessageNotification.type, ({ message, type }) =>
      inform(message, type <= lsp.MessageType.Warning),
    );
  }

  /** Only logs. The library would raise several notifications for one crash, and none says what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { refactorscore: { preview: true } };
  }

  async execute<Result>(
    command: string,
    args: unknown[],
    token?: vscode.CancellationToken,
    workDoneToken?: string,
  ): Promise<Result> {
    const params = { command: `refactorscore.${command}`, arguments: args, workDoneToken };
    return (await this.sendRequest(lsp.ExecuteCommandRequest.type, params, token)) as Result;
  }

  /** Null for a document that the server does not have open. */
  fileReport(document: vscode.TextDocument, token?: vscode.CancellationToken): Promise<FileReport | null> {
    return this.execute("fileReport", [this.code2ProtocolConverter.asUri(document.uri)], token);
  }
}

function clientOptions(settings: object, hooks: ClientHooks): lsp.LanguageClientOptions {
  const logLines = (input: Readable): void => {
    readline.createInterface({ input }).on("line", (line) => hooks.log.info(line));
  };
  return {
    documentSelector: DOCUMENTS,
    diagnosticCollectionName: SECTION,
    initializationOptions: settings,
    outputChannel: hooks.log,
    revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
    stdioOptions: { stdout: logLines, stderr: logLines },
    initializationFailedHandler: () => false,
    errorHandler: {
      error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
      closed: () => {
        // Later, so that the library has released the server's commands before a new client claims them.
        setImmediate(hooks.onClosed);
        return { action: lsp.CloseAction.DoNotRestart, message: "The server went away.", handled: true };
      },
    },
    middleware: {
      workspace: {
        configuration: async ({ items }) => {
          const current = await hooks.settings();
          return items.map(({ section }) => (section === SECTION ? current : null));
        },
      },
      window: {
        // Beside the code, whose tab it would otherwise replace if that is a preview tab.
        showDocument: async ({ uri }) => {
          await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
            viewColumn: vscode.ViewColumn.Beside,
          });
          return { success: true };
        },
      },
      provideCodeActions,
      provideDiagnostics: async (document, previousResultId, token, next) => {
        const diagnostics = await next(document, previousResultId, token);
        if (diagnostics && "items" in diagnostics) diagnostics.items.forEach(linkToRule);
        hooks.onAnalysed(document instanceof vscode.Uri ? document : document.uri);
        return diagnostics;
      },
    },
  };
}
