import * as vscode from "vscode";
import { DidChangeConfigurationNotification } from "vscode-languageclient/node";
import { Client, type Dialogues } from "./client";
import type { Launcher, ServerProgram } from "./launcher";
import { openSetting, Problem, RETRY, SHOW_LOG, showError } from "./messages";
import { SECTION, serverSettings } from "./settings";

export type ServerState = "locating" | "starting" | "running" | "stopped";

const MOST_CRASHES = 3;
const CRASH_WINDOW_MS = 3 * 60 * 1000;

/** Keeps one server running, and says what to do when it cannot. */
export class Server {
  state: ServerState = "stopped";
  private readonly changes = new vscode.EventEmitter<vscode.Uri | undefined>();
  /** Fires with a document that has a new analysis, or with undefined when the state changes. */
  readonly onDidChange = this.changes.event;
  private readonly commits = new vscode.EventEmitter<void>();
  readonly onDidChangeRepository = this.commits.event;
  private current?: Client;
  /** Counts starts and stops. A start that a later one overtakes gives up at its next step. */
  private turn = 0;
  private crashes: number[] = [];

  constructor(
    private readonly launcher: Launcher,
    private readonly secrets: vscode.SecretStorage,
    private readonly log: vscode.LogOutputChannel,
    private readonly dialogues: Dialogues,
  ) {}

  get client(): Client | undefined {
    return this.state === "running" ? this.current : undefined;
  }

  /** The running client, for a command. Waits for a server that is about to answer. */
  async ready(): Promise<Client> {
    // An unanswered prompt may have slid out of sight.
    if (this.state === "locating" && this.launcher.isAsking) void this.restart();
    while (this.state === "starting" || this.state === "locating") await this.nextChange();
    if (!this.client)
      throw new Problem("The RefactorScore server is not running.", { ...RETRY, ...SHOW_LOG });
    return this.client;
  }

  restart(): Promise<void> {
    this.crashes = [];
    return this.start(() => this.launcher.locate());
  }

  async stop(): Promise<void> {
    const client = this.current;
    this.turn++;
    this.current = undefined;
    // This rejects for a server that is still starting or does not answer, and ends its process all the same.
    await client?.dispose().catch((error: unknown) => this.log.debug(String(error)));
  }

  async sendSettings(): Promise<void> {
    const settings = { [SECTION]: await serverSettings(this.secrets) };
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }

  private async start(locate: () => Promise<ServerProgram | undefined>): Promise<void> {
    const stopped = this.stop();
    const turn = this.turn;
    this.enter("locating");
    try {
      await stopped;
      const program = await locate();
      const settings = await serverSettings(this.secrets);
      if (turn !== this.turn) return;
      if (program) await this.connect(program, settings);
      if (turn !== this.turn) return;
      this.enter(program ? "running" : "stopped");
      // They may have changed during the start.
      await this.sendSettings();
    } catch (error) {
      if (turn === this.turn) this.giveUp(error);
    }
  }

  private async connect(program: ServerProgram, settings: object): Promise<void> {
    this.log.info(`Starting ${program.path}`);
    const client: Client = new Client(program.path, settings, {
      dialogues: this.dialogues,
      log: this.log,
      settings: () => serverSettings(this.secrets),
      onAnalysed: (uri) => this.changes.fire(uri),
      onRepositoryChanged: () => this.commits.fire(),
      onClosed: () => {
        if (this.client === client) this.recover(program);
      },
    });
    this.current = client;
    this.enter("starting");
    await client.start().catch(() => {
      throw this.failure(program, "could not start");
    });
  }

  private recover(program: ServerProgram): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (this.crashes.length < MOST_CRASHES) void this.start(() => this.launcher.locate());
    else this.giveUp(this.failure(program, `crashed ${MOST_CRASHES} times and was left stopped`));
  }

  private failure(program: ServerProgram, what: string): Problem {
    if (program.isOwn) {
      return new Problem(
        `The RefactorScore server ${what}. See the log for the cause, or reinstall the server.`,
        {
          ...SHOW_LOG,
          ...RETRY,
          Reinstall: () => this.start(() => this.launcher.install()),
        },
      );
    }
    return new Problem(
      `The RefactorScore server ${what}. See the log for the cause, or run "${program.path} doctor" in a terminal.`,
      { ...SHOW_LOG, ...RETRY, ...openSetting("server.path") },
    );
  }

  private giveUp(error: unknown): void {
    this.log.error(String(error));
    this.enter("stopped");
    showError(error);
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.changes.fire(undefined);
  }

  private nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.onDidChange(() => {
        listener.dispose();
        resolve();
      });
    });
  }
}
