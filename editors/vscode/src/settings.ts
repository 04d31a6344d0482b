import * as vscode from "vscode";
import { LANGUAGES } from "./protocol";

export const SECTION = "refactorscore";
const API_KEY = "llm.apiKey";

function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/**
 * A setting as the user set it, whatever the workspace says.
 *
 * Machine scope alone is not enough: VS Code filters a workspace's settings by their exact keys, so
 * `"refactorscore.llm": {"url": …}` gets past it and would be returned by `get`.
 */
function userValue(key: string): unknown {
  return configuration().inspect(key)?.globalValue;
}

export function userSetting(key: string): string {
  const value = userValue(key);
  return typeof value === "string" ? value.trim() : "";
}

function trustedSetting(key: string): unknown {
  return vscode.workspace.isTrusted ? configuration().get(key) : userSetting(key);
}

export function showsStatusBar(): boolean {
  return configuration().get("display.statusBar", true);
}

/** Everything the server is told. Listed key by key, so that nothing else from a workspace reaches it. */
export async function serverSettings(secrets: vscode.SecretStorage): Promise<object> {
  const url = userSetting("llm.url");
  // Opening the keyring can ask for a password, so it is left shut until there is an endpoint.
  const apiKey = url ? await secrets.get(API_KEY) : undefined;
  const settings = configuration();
  return {
    sensitivity: settings.get("sensitivity"),
    severity: settings.get("severity"),
    display: {
      diagnostics: settings.get("display.diagnostics"),
      hover: settings.get("display.hover"),
      codeLens: settings.get("display.codeLens"),
    },
    changedSince: trustedSetting("changedSince"),
    baseline: trustedSetting("baseline"),
    model: userSetting("model"),
    llm: {
      url,
      model: userSetting("llm.model"),
      detectionModel: userSetting("llm.detectionModel"),
      refactoringModel: userSetting("llm.refactoringModel"),
      timeout: userValue("llm.timeout"),
      compiler: Object.fromEntries(
        LANGUAGES.map((language) => [language, userSetting(`llm.compiler.${language}`)]),
      ),
      apiKey: apiKey ?? "",
    },
  };
}

export async function askForApiKey(secrets: vscode.SecretStorage): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: "RefactorScore: LLM API key",
    prompt: "Kept in secret storage. Leave it empty to remove the stored key.",
    password: true,
    ignoreFocusOut: true,
  });
  if (typed === undefined) return;
  const key = typed.trim();
  await (key ? secrets.store(API_KEY, key) : secrets.delete(API_KEY));
  vscode.window.setStatusBarMessage(`RefactorScore: API key ${key ? "stored" : "removed"}`, 5000);
}
