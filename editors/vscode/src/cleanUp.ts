/** Clean Up: the user sees its steps and its diff, may change the names, and applies it as one edit. */
import * as vscode from "vscode";
import { summaryOf } from "./choosing";
import type { Client } from "./client";
import { askForName, pickFrom } from "./dialogues";
import { inform } from "./messages";
import type { PreviewPane } from "./previewPane";
import { withProgress } from "./progress";
import type { CleanUpPlan } from "./protocol";

interface StepItem extends vscode.QuickPickItem {
  /** Undefined for the item that applies them all. */
  step?: number;
}

export async function cleanUp(
  client: Client,
  pane: PreviewPane,
  planner: "planCleanUp" | "planLlmCleanUp",
  uri: string,
  line: number,
): Promise<void> {
  const first = await withProgress<CleanUpPlan>(client, "Planning the clean-up", planner, [uri, line]);
  if (!first) return;
  if (!first.steps.length) {
    const reasons = first.obstacles.slice(0, 2).map((each) => ` ${each.message}.`);
    return inform(`No clean-up would improve ${first.before.name}.${reasons.join("")}`);
  }
  let planned = first;
  /** The names that the user or the LLM chose, by the default ones. */
  let names = Object.fromEntries(
    first.steps.flatMap(({ defaultName, name }) => (defaultName && name ? [[defaultName, name]] : [])),
  );
  const planWith = (wanted: typeof names): Promise<CleanUpPlan> =>
    client.execute("planCleanUp", [uri, line, wanted]);

  const rename = async (step: number, proposed: string): Promise<string> =>
    askForName({
      title: `Step ${step + 1}: name`,
      name: names[proposed] ?? proposed,
      canGoBack: true,
      onTyped: async (name, isCurrent) => {
        const { steps } = await planWith({ ...names, [proposed]: name });
        const preview = steps[step]?.preview;
        if (preview && isCurrent()) pane.show(preview);
        return preview?.title ?? "";
      },
      onAccepted: async (name) => {
        planned = await planWith({ ...names, [proposed]: name });
        names = { ...names, [proposed]: name };
      },
    });

  await pane.during(client.protocol2CodeConverter.asUri(uri), async () => {
    let picked = await pickStep(pane, planned, undefined);
    while (picked?.step !== undefined) {
      const proposed = first.steps[picked.step]?.defaultName;
      if (proposed) await rename(picked.step, proposed);
      picked = await pickStep(pane, planned, picked.step);
    }
    if (picked) await withProgress(client, "Cleaning up", "applyCleanUp", [planned.plan]);
  });
}

function pickStep(pane: PreviewPane, planned: CleanUpPlan, active?: number): Promise<StepItem | undefined> {
  const { preview, steps } = planned;
  const items: StepItem[] = [
    {
      label: steps.length > 1 ? `$(check) Apply the ${steps.length} steps` : "$(check) Apply",
      description: "One Undo takes it back",
      detail: summaryOf(preview, 1),
    },
    ...steps.map(({ preview, name }, step) => ({
      label: `${step + 1}. ${preview.title}`,
      description: name ? "$(edit)" : undefined,
      step,
    })),
  ];
  return pickFrom({
    title: preview.title,
    placeholder: "↑ and ↓ show each step's code. Enter on a step changes its name.",
    items,
    active: items.find((item) => item.step === active),
    onActive: ({ step }) => pane.show(steps[step ?? -1]?.preview ?? preview, items),
  });
}
