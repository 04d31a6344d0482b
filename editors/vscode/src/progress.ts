import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { WorkDoneProgress } from "vscode-languageclient/node";
import type { Client } from "./client";
import { plainText } from "./messages";

/**
 * Runs one of the server's commands under a notification with Cancel. Undefined when the user cancels.
 *
 * The client library would show its progress in the status bar, where Cancel is out of sight.
 */
export async function withProgress<Result>(
  client: Client,
  title: string,
  command: string,
  args: unknown[],
): Promise<Result | undefined> {
  const [workDoneToken, request] = [randomUUID(), new vscode.CancellationTokenSource()];
  const result = client.execute<Result>(command, args, request.token, workDoneToken);
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  void vscode.window.withProgress(options, async (progress, cancellation) => {
    cancellation.onCancellationRequested(() => request.cancel());
    let shown = 0;
    let listener: vscode.Disposable | undefined;
    // The work can end before the command does, which may go on to ask the user.
    const ended = new Promise<void>((resolve) => {
      listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (step) => {
        if (step.kind === "end") return resolve();
        const increment = (step.percentage ?? shown) - shown;
        progress.report({ message: plainText(step.message ?? ""), increment: increment || undefined });
        shown += increment;
      });
    });
    await Promise.race([ended, result.catch(() => undefined)]);
    listener?.dispose();
  });
  try {
    const answer = await result;
    return request.token.isCancellationRequested ? undefined : answer;
  } catch (error) {
    if (request.token.isCancellationRequested) return undefined;
    throw error;
  }
}
