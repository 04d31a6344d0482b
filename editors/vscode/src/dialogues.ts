/** A list and a text box that stay open while the user looks at the code, and say what is chosen so far. */
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { messageOf, showError } from "./messages";

const TYPING_PAUSE_MS = 250;
const LONGEST_WAIT_FOR_DETAILS_MS = 300;

export interface ListOptions<Item> {
  title: string;
  placeholder: string;
  items: Item[];
  active: Item | undefined;
  onActive: (item: Item) => void;
  /** Settles when the items have all their details. */
  completion?: Promise<void>;
}

/** Undefined when the user cancels. */
export async function pickFrom<Item extends vscode.QuickPickItem>(
  options: ListOptions<Item>,
): Promise<Item | undefined> {
  // A redraw takes back an arrow key that is pressed at the same moment. So the list waits a little for its
  // details, and is redrawn only once if they take longer.
  const { completion } = options;
  const isLate = completion && (await Promise.race([completion, sleep(LONGEST_WAIT_FOR_DETAILS_MS, true)]));
  const list = vscode.window.createQuickPick<Item>();
  let [isOpen, active] = [true, options.active];
  const redraw = (): void => {
    if (!isOpen) return;
    list.items = [...options.items];
    if (active) list.activeItems = [active];
  };
  Object.assign(list, { title: options.title, placeholder: options.placeholder, ignoreFocusOut: true });
  list.onDidChangeActive(([item]) => {
    if (item && item !== active) options.onActive((active = item));
  });
  return new Promise((resolve) => {
    list.onDidAccept(() => {
      resolve(list.selectedItems[0]);
      list.hide();
    });
    list.onDidHide(() => {
      isOpen = false;
      resolve(undefined);
      list.dispose();
    });
    redraw();
    list.show();
    if (active) options.onActive(active);
    if (isLate) completion.then(redraw, showError);
  });
}

export interface NameOptions {
  title: string;
  name: string;
  /** Called at each pause in typing. It gives the text under the box, or throws why the name will not do. */
  onTyped: (name: string, isCurrent: () => boolean) => Promise<string>;
  /** If it throws, the box stays open for another try. */
  onAccepted: (name: string) => Promise<unknown>;
  canGoBack?: boolean;
}

export function askForName(options: NameOptions): Promise<"accepted" | "back" | "cancelled"> {
  const box = vscode.window.createInputBox();
  let isOpen = true;
  let pause: NodeJS.Timeout | undefined;
  Object.assign(box, { title: options.title, value: options.name, ignoreFocusOut: true });
  box.buttons = options.canGoBack ? [vscode.QuickInputButtons.Back] : [];
  const check = (): void => {
    const typed = box.value;
    const isCurrent = (): boolean => isOpen && !box.busy && box.value === typed;
    options.onTyped(typed.trim(), isCurrent).then(
      (prompt) => isCurrent() && (box.prompt = prompt),
      (error: unknown) => isCurrent() && (box.validationMessage = messageOf(error)),
    );
  };
  box.onDidChangeValue(() => {
    box.validationMessage = undefined;
    clearTimeout(pause);
    pause = setTimeout(check, TYPING_PAUSE_MS);
  });
  return new Promise((resolve) => {
    const end = (how: "accepted" | "back" | "cancelled"): void => {
      isOpen = false;
      clearTimeout(pause);
      resolve(how);
      box.dispose();
    };
    box.onDidHide(() => end("cancelled"));
    box.onDidTriggerButton(() => end("back"));
    box.onDidAccept(async () => {
      if (box.busy) return;
      box.busy = true;
      try {
        await options.onAccepted(box.value.trim());
        end("accepted");
      } catch (error) {
        if (isOpen) Object.assign(box, { busy: false, validationMessage: messageOf(error) });
        else showError(error);
      }
    });
    box.show();
    check();
  });
}
