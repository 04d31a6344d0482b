/** Choosing among refactorings, or among the LLM's plans, with each one's result in view. */
import * as vscode from "vscode";
import type { Client } from "./client";
import { askForName, pickFrom } from "./dialogues";
import { count, messageOf } from "./messages";
import type { PreviewPane } from "./previewPane";
import type { Choice, ChoiceRequest, ConfirmRequest, Preview } from "./protocol";

interface ChoiceItem extends vscode.QuickPickItem {
  choice: Choice;
}

/** As much as fits under an item of a list. The preview has the rest. */
export function summaryOf(preview: Preview, mostGrades = 2): string {
  const files = preview.files.length > 1 ? [`changes ${count(preview.files.length, "file")}`] : [];
  return [...preview.grades.slice(0, mostGrades), ...files].join(" · ");
}

export function choose(client: Client, pane: PreviewPane, request: ChoiceRequest): Promise<void> {
  const { choices } = request;
  return pane.during(client.protocol2CodeConverter.asUri(request.uri), async () => {
    let choice = choices[request.chosen];
    while (choice) {
      if (choices.length > 1 || choice.name === null)
        choice = await pickChoice(client, pane, choices, choice);
      if (!choice) return;
      if (choice.name === null) return client.execute("refactor", [choice.plan, ""]);
      if ((await nameAndApply(client, pane, choice, choices.length > 1)) !== "back") return;
    }
  });
}

async function pickChoice(
  client: Client,
  pane: PreviewPane,
  choices: Choice[],
  first: Choice,
): Promise<Choice | undefined> {
  const previews = new Map<Choice, Promise<Preview>>();
  const previewOf = (choice: Choice): Promise<Preview> => {
    const preview =
      previews.get(choice) ?? client.execute<Preview>("preview", [choice.plan, choice.name ?? ""]);
    previews.set(choice, preview);
    return preview;
  };
  const items = choices.map((choice): ChoiceItem => ({ label: choice.title, detail: "…", choice }));
  let active: Choice | undefined = first;
  const addDetails = async (): Promise<void> => {
    for (const item of items) {
      if (active) item.detail = await previewOf(item.choice).then((preview) => summaryOf(preview), messageOf);
    }
  };
  const picked = await pickFrom({
    title: "Refactor",
    placeholder: "↑ and ↓ preview each one. Enter takes it, and Escape changes nothing.",
    items,
    active: items.find((item) => item.choice === first),
    onActive: ({ choice }) => {
      active = choice;
      // A refusal shows as the item's detail.
      previewOf(choice).then(
        (preview) => active === choice && pane.show(preview, items),
        () => undefined,
      );
    },
    completion: addDetails(),
  });
  active = undefined;
  return picked?.choice;
}

function nameAndApply(
  client: Client,
  pane: PreviewPane,
  choice: Choice,
  canGoBack: boolean,
): Promise<string> {
  return askForName({
    title: choice.prompt,
    name: choice.name ?? "",
    canGoBack,
    onTyped: async (name, isCurrent) => {
      const preview = await client.execute<Preview>("preview", [choice.plan, name]);
      if (isCurrent()) pane.show(preview);
      return summaryOf(preview);
    },
    onAccepted: (name) => client.execute("refactor", [choice.plan, name]),
  });
}

/** The number of the plan that the user takes, or null. */
export function confirm(pane: PreviewPane, request: ConfirmRequest): Promise<number | null> {
  const plans = request.previews.map((preview, index) => ({
    label: preview.verified ? `$(check) Apply: ${preview.title}` : "$(warning) Apply unverified",
    detail: preview.verified ? summaryOf(preview) : preview.notes[0],
    preview,
    index,
  }));
  const [first] = plans;
  if (!first) return Promise.resolve(null);
  const discard = { label: "$(close) Discard", detail: undefined, preview: first.preview, index: null };
  const items = [...plans, discard];
  return pane.during(vscode.Uri.parse(request.uri), async () => {
    const picked = await pickFrom({
      title: plans.length > 1 ? `${plans.length} plans` : first.preview.title,
      placeholder: "Nothing is changed yet. The diff is beside your code.",
      items,
      // An Enter that was meant for the editor must not apply code that nobody has checked.
      active: first.preview.verified ? first : discard,
      onActive: ({ preview }) => pane.show(preview, items),
    });
    return picked?.index ?? null;
  });
}
