import type * as vscode from "vscode";
import { openSetting, Problem, RETRY } from "./messages";
import { findOnPath, IS_WINDOWS, programFromSetting, run } from "./programs";

// Releases that are known to have wheels for every dependency come before a `python3` that may be too new.
const NAMES = IS_WINDOWS
  ? ["py", "python", "python3"]
  : ["python3.13", "python3.12", "python3.11", "python3.14", "python3", "python"];

const PROBE = `
import importlib.util, sys
print("old" if sys.version_info < (3, 11) else "usable" if importlib.util.find_spec("ensurepip") else "no-venv")
`;

/** A Python that can create the server's environment. */
export async function findPython(log: vscode.LogOutputChannel, signal: AbortSignal): Promise<string> {
  const chosen = programFromSetting("server.python");
  let withoutVenv: string | undefined;
  for (const python of chosen ? [chosen] : NAMES.flatMap(findOnPath)) {
    const output: string[] = [];
    await run(python, ["-I", "-c", PROBE], (line) => output.push(line), signal);
    signal.throwIfAborted();
    log.info(`Python at ${python}: ${output.join(" ")}`);
    if (output.includes("usable")) return python;
    if (output.includes("no-venv")) withoutVenv ??= python;
  }
  throw new Problem(explainAbsence(chosen, withoutVenv), { ...RETRY, ...openSetting("server.python") });
}

function explainAbsence(chosen: string | undefined, withoutVenv: string | undefined): string {
  if (withoutVenv) {
    return `${withoutVenv} cannot create environments. Install its venv module (python3-venv on Debian and Ubuntu) and try again.`;
  }
  if (chosen)
    return `RefactorScore needs Python 3.11 or newer, which ${chosen} is not. Choose another in the settings.`;
  return "RefactorScore needs Python 3.11 or newer, and found none on PATH. Install Python and try again, or give its path in the settings.";
}
