import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { openSetting, Problem, RETRY, SHOW_LOG } from "./messages";
import { IS_WINDOWS, isProgram, programName, run } from "./programs";
import { findPython } from "./python";

const PREFIX = "server-";
/** Holds the digest of the installed wheel. It is written last, so it also marks the install as complete. */
const STAMP = "wheel.v1.sha256";
/** A younger environment may be one that another window is still installing. */
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

function programIn(environment: string, name: string): string {
  return path.join(environment, IS_WINDOWS ? "Scripts" : "bin", programName(name));
}

async function stampOf(environment: string): Promise<string | undefined> {
  return fs.readFile(path.join(environment, STAMP), "utf8").catch(() => undefined);
}

async function digestOf(file: string): Promise<string> {
  return createHash("sha256")
    .update(await fs.readFile(file))
    .digest("hex");
}

/**
 * The extension's own copy of the server: the wheel from the VSIX, in a virtual environment.
 * Each install gets a new folder, so that windows never install over each other.
 */
export class Environment {
  private readonly storage: string;
  private readonly wheels: string;
  private installing?: Promise<string | undefined>;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.wheels = context.asAbsolutePath("dist");
  }

  get isInstalling(): boolean {
    return this.installing !== undefined;
  }

  /** The installed server, if it came from this version of the extension and its Python is still there. */
  async find(): Promise<string | undefined> {
    const digest = await digestOf(await this.wheel());
    for (const folder of await this.folders()) {
      if ((await stampOf(folder)) === digest && isProgram(programIn(folder, "python")))
        return programIn(folder, "refactorscore");
    }
    return undefined;
  }

  /** Whether any version was installed before, which the user agreed to. */
  async wasInstalled(): Promise<boolean> {
    return (await Promise.all((await this.folders()).map(stampOf))).some(Boolean);
  }

  /** Resolves to the server's path, or to undefined when the user cancels. */
  install(): Promise<string | undefined> {
    this.installing ??= this.installWithProgress().finally(() => (this.installing = undefined));
    return this.installing;
  }

  private async installWithProgress(): Promise<string | undefined> {
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing RefactorScore",
      cancellable: true,
    };
    return vscode.window.withProgress(options, async (progress, token) => {
      const abort = new AbortController();
      token.onCancellationRequested(() => abort.abort());
      await fs.mkdir(this.storage, { recursive: true });
      const folder = await fs.mkdtemp(path.join(this.storage, PREFIX));
      try {
        await this.installInto(folder, (message) => progress.report({ message }), abort.signal);
      } catch (error) {
        await this.remove(folder);
        if (abort.signal.aborted) return undefined;
        throw error;
      }
      await this.removeAllBut(folder);
      return programIn(folder, "refactorscore");
    });
  }

  private async installInto(
    folder: string,
    report: (step: string) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const output: string[] = [];
    const onLine = (line: string): void => {
      this.log.info(line);
      output.push(line);
      const fetched = /^Collecting ([\w.-]+)/.exec(line)?.[1];
      if (fetched) report(`downloading ${fetched}`);
      if (line.startsWith("Installing collected")) report("unpacking");
    };
    report("creating its environment");
    const python = await findPython(this.log, signal);
    if (!(await run(python, ["-I", "-m", "venv", folder], onLine, signal))) {
      throw new Problem(`${python} could not create RefactorScore's environment. The log says why.`, {
        ...SHOW_LOG,
        ...openSetting("server.python"),
      });
    }
    const wheel = await this.wheel();
    const pip = [
      "-I",
      "-u",
      "-m",
      "pip",
      "install",
      "--no-input",
      "--disable-pip-version-check",
      "--only-binary=:all:",
      wheel,
    ];
    if (!(await run(programIn(folder, "python"), pip, onLine, signal))) {
      throw pipProblem(output.join("\n"), python);
    }
    await fs.writeFile(path.join(folder, STAMP), await digestOf(wheel));
  }

  private async wheel(): Promise<string> {
    const name = (await fs.readdir(this.wheels)).find((file) => file.endsWith(".whl"));
    if (!name)
      throw new Error("This copy of the RefactorScore extension carries no server. Install its VSIX again.");
    return path.join(this.wheels, name);
  }

  private async folders(): Promise<string[]> {
    const names = await fs.readdir(this.storage).catch(() => []);
    return names.filter((name) => name.startsWith(PREFIX)).map((name) => path.join(this.storage, name));
  }

  private async removeAllBut(kept: string): Promise<void> {
    for (const folder of await this.folders()) {
      if (folder === kept) continue;
      const isAbandoned = await fs.stat(folder).then(
        ({ mtimeMs }) => Date.now() - mtimeMs > ABANDONED_AFTER_MS,
        () => false,
      );
      if (isAbandoned || (await stampOf(folder))) await this.remove(folder);
    }
  }

  private async remove(folder: string): Promise<void> {
    try {
      // The stamp goes first: Windows keeps the files of a server that another window is running.
      await fs.rm(path.join(folder, STAMP), { force: true });
      await fs.rm(folder, { recursive: true, force: true });
    } catch (error) {
      this.log.warn(`Could not remove ${folder}`, error);
    }
  }
}

/** Without a network pip also finds "no matching distribution", but then it has fetched nothing, or retried. */
function pipProblem(output: string, python: string): Problem {
  const missing = /No matching distribution found for ([\w.-]+)/.exec(output)?.[1];
  if (missing && /^Collecting /m.test(output) && !output.includes("Retrying")) {
    return new Problem(
      `${missing} has no build for ${python} on this system. Choose another Python; Intel Macs need 3.11 to 3.13.`,
      { ...openSetting("server.python"), ...SHOW_LOG },
    );
  }
  return new Problem(
    "pip could not install RefactorScore's dependencies. Check the network or proxy and try again; the log has pip's reason.",
    { ...SHOW_LOG, ...RETRY },
  );
}
