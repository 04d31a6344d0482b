import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { SECTION } from "./settings";

const { QuickFix } = vscode.CodeActionKind;
const CLEAN_UP = "refactor.rewrite.cleanUp";

/**
 * Presents Clean Up, and a refactoring that fixes a finding, as a quick fix.
 *
 * VS Code lists quick fixes first, whatever the server's order. "Ignore" would otherwise be the first choice.
 */
export const provideCodeActions: Middleware["provideCodeActions"] = async (
  document,
  range,
  context,
  token,
  next,
) => {
  const actions = await next(document, range, context, token);
  // The menu shows plain text.
  for (const action of actions ?? []) action.title = action.title.replaceAll("`", "");
  for (const action of context.only ? [] : (actions ?? [])) {
    if (!(action instanceof vscode.CodeAction)) continue;
    if (action.diagnostics?.length || action.kind?.value === CLEAN_UP) action.kind = QuickFix;
  }
  if (actions && !context.only) keepCleanUpInPlace(actions);
  return actions;
};

/** VS Code lists the preferred fix first, then those that name a finding, as "Ignore" does, and then the rest. */
function keepCleanUpInPlace(actions: (vscode.CodeAction | vscode.Command)[]): void {
  const fixes = actions.filter((action) => action instanceof vscode.CodeAction);
  const cleanUp = fixes.find(({ command }) => command?.command === `${SECTION}.cleanUp`);
  if (!cleanUp) return;
  cleanUp.diagnostics = fixes.find(({ diagnostics }) => diagnostics?.length)?.diagnostics;
  cleanUp.isPreferred = cleanUp === fixes[0];
}
