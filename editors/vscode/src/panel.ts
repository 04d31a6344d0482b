/** The side panel: what the uncommitted change did, the hotspots and the worst functions. */
import * as path from "node:path";
import * as vscode from "vscode";
import type { Client } from "./client";
import { count, messageOf } from "./messages";
import { withProgress } from "./progress";
import { asRange, type ChangeReport, DOCUMENTS, type ListEntry, type Survey } from "./protocol";
import type { Server } from "./server";
import { SECTION } from "./settings";

const PAUSE_AFTER_SAVING_MS = 500;
const COLOURS: Record<string, string> = { A: "green", B: "blue", C: "yellow", D: "orange", F: "red" };

export class Row extends vscode.TreeItem {
  readonly location: vscode.Location;

  constructor(entry: ListEntry, icon = "circle-filled", colour = COLOURS[entry.grade ?? ""]) {
    super(entry.name);
    const uri = vscode.Uri.parse(entry.uri);
    const { start } = asRange(entry.range);
    this.location = new vscode.Location(uri, start);
    // A narrow panel cuts off the end, so the grade comes first and the name goes without its scope.
    this.label = `${entry.label.replace("Grade ", "")}  ${entry.name.replace(/^(\w+(::|\.))+/, "")}`;
    this.description = `${path.basename(uri.fsPath)} · ${entry.detail}`;
    this.tooltip = `${entry.name}: ${entry.label}\n${entry.detail}\n${vscode.workspace.asRelativePath(uri)}:${start.line + 1}`;
    this.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(`charts.${colour ?? "foreground"}`));
    this.contextValue = "function";
    this.command = {
      title: "Open",
      command: "vscode.open",
      arguments: [uri, { selection: this.location.range }],
    };
  }
}

class List implements vscode.TreeDataProvider<Row> {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: vscode.TreeView<Row>;
  private rows: Row[] = [];

  constructor(name: string) {
    this.view = vscode.window.createTreeView(`${SECTION}.${name}`, { treeDataProvider: this });
  }

  getChildren(parent?: Row): Row[] {
    return parent ? [] : this.rows;
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  show(rows: Row[], message?: string | null): void {
    this.rows = rows;
    this.view.message = message ?? undefined;
    this.changes.fire(undefined);
  }
}

/** One request to the server, and the lists that it fills. It runs only while one of them is in view. */
class Feed {
  private isStale = true;
  private isRunning = false;
  /** False at first and after Cancel. Only a run with everything cached may go without a notification. */
  private isWarm = false;
  private isCancelled = false;

  constructor(
    private readonly server: Server,
    private readonly lists: List[],
    private readonly fill: (client: Client, isWarm: boolean) => Promise<boolean>,
  ) {
    for (const { view } of lists) view.onDidChangeVisibility(() => this.update());
  }

  expire(): void {
    this.isStale = true;
    void this.update();
  }

  refresh(): void {
    this.isWarm = this.isCancelled = false;
    this.expire();
  }

  private async update(): Promise<void> {
    const shown = this.lists.find(({ view }) => view.visible);
    if (!shown || !this.isStale || this.isRunning || this.isCancelled) return;
    [this.isStale, this.isRunning] = [false, true];
    try {
      if (!this.isWarm) for (const { view } of this.lists) view.message = "Grading…";
      this.isWarm = await this.fill(await this.server.ready(), this.isWarm);
      this.isCancelled = !this.isWarm;
      if (this.isCancelled)
        for (const list of this.lists) list.show([], "Cancelled. Press Refresh to go on.");
    } catch (error) {
      for (const list of this.lists) list.show([], messageOf(error));
    }
    this.isRunning = false;
    await this.update();
  }
}

export class Panel implements vscode.Disposable {
  private readonly changes = new List("changes");
  private readonly hotspots = new List("hotspots");
  private readonly worst = new List("worst");
  private readonly feeds: Feed[];
  private readonly listeners: vscode.Disposable[];
  private pause?: NodeJS.Timeout;

  constructor(server: Server) {
    const review = new Feed(server, [this.changes], (client) => this.review(client));
    this.feeds = [review, new Feed(server, [this.hotspots, this.worst], (...args) => this.survey(...args))];
    this.listeners = [
      vscode.workspace.onDidSaveTextDocument((document) => {
        if (vscode.languages.match(DOCUMENTS, document) || document.fileName.endsWith(`${SECTION}.toml`))
          this.expire();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.expire()),
      server.onDidChangeRepository(() => this.expire()),
      server.onDidChange((uri) => !uri && server.state === "running" && this.expire()),
    ];
    this.expire();
  }

  async reveal(list: "changes" | "hotspots" | "worst"): Promise<void> {
    this.refresh();
    await vscode.commands.executeCommand(`${SECTION}.${list}.focus`);
  }

  refresh(): void {
    for (const feed of this.feeds) feed.refresh();
  }

  dispose(): void {
    clearTimeout(this.pause);
    vscode.Disposable.from(
      this.changes.view,
      this.hotspots.view,
      this.worst.view,
      ...this.listeners,
    ).dispose();
  }

  private expire(): void {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.feeds.forEach((feed) => feed.expire()), PAUSE_AFTER_SAVING_MS);
  }

  private async review(client: Client): Promise<boolean> {
    const report = await quietly<ChangeReport>(client, "changes", "reviewChanges");
    const worse = report.worse.map((entry) => new Row(entry, "arrow-down", "red"));
    const better = report.better.map((entry) => new Row(entry, "arrow-up", "green"));
    this.changes.show([...worse, ...better], report.summary);
    return true;
  }

  private async survey(client: Client, isWarm: boolean): Promise<boolean> {
    const report = await (isWarm
      ? quietly<Survey>(client, "hotspots", "hotspots")
      : withProgress<Survey>(client, "Grading the workspace", "hotspots", []));
    if (!report) return false;
    const skipped = report.skipped ? `, ${report.skipped} not analysed` : "";
    const nothing = report.files ? "No function outside the tests is graded below A." : undefined;
    const rows = (entries: ListEntry[]): Row[] => entries.map((entry) => new Row(entry));
    this.hotspots.show(rows(report.hotspots), report.hotspots.length ? report.note : nothing);
    this.worst.show(
      rows(report.functions),
      `Workspace: ${report.label} · ${count(report.files, "file")}${skipped}`,
    );
    return true;
  }
}

/** Its progress is a line at the top of the list. The token keeps the server from showing its own. */
function quietly<Result>(client: Client, list: string, command: string): Thenable<Result> {
  return vscode.window.withProgress({ location: { viewId: `${SECTION}.${list}` } }, () =>
    client.execute<Result>(command, [], undefined, `${SECTION}.${list}`),
  );
}
