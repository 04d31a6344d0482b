import * as vscode from "vscode";
import { SECTION } from "./settings";

const LONGEST_UNCUT_MESSAGE = 45;

/** Button labels, and what each does. */
export type Actions = Record<string, () => unknown>;

export const SHOW_LOG: Actions = {
  "Show Log": () => vscode.commands.executeCommand("refactorscore.showLog"),
};
export const RETRY: Actions = { "Try Again": () => vscode.commands.executeCommand("refactorscore.restart") };

/** For machine settings, which a remote window shows only among the remote's own. */
export function revealSetting(key: string): Thenable<unknown> {
  const command = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  return vscode.commands.executeCommand(`workbench.action.${command}`, { query: `${SECTION}.${key}` });
}

export function openSetting(key: string): Actions {
  return { "Open Setting": () => revealSetting(key) };
}

/** A failure whose message says what to do, with buttons that do it. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly actions: Actions,
  ) {
    super(message);
  }
}

/** Notifications turn `[text](command:…)` into a link that runs a command, and messages quote project files. */
export function plainText(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function messageOf(error: unknown): string {
  return plainText(error instanceof Error ? error.message : String(error));
}

export function showError(error: unknown): void {
  const usual = messageOf(error).includes(`${SECTION}.llm.`) ? openSetting("llm") : SHOW_LOG;
  const actions = error instanceof Problem ? error.actions : usual;
  void vscode.window
    .showErrorMessage(messageOf(error), ...Object.keys(actions))
    .then((choice) => choice && actions[choice]?.());
}

/** VS Code cuts a notification off after one line, unless it has a button. */
export function inform(message: string, isWarning = false): void {
  const buttons = message.length > LONGEST_UNCUT_MESSAGE ? ["OK"] : [];
  if (isWarning) void vscode.window.showWarningMessage(plainText(message), ...buttons);
  else void vscode.window.showInformationMessage(plainText(message), ...buttons);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
