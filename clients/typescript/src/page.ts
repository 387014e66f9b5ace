// Reads the keyboard, the mouse and the focus out of a page's events.

import { ANY_BUTTON, KEYS_BY_CODE, MOUSE_BUTTONS } from "./keys.js";

const WHEEL_NOTCH = 120;
const MAX_NOTCHES = 32; // of one event

export interface Taker {
  /** Says whether the game took any of them by name. */
  input(values: Record<string, number>): boolean;
  move(dx: number, dy: number): void;
  focusLost(): void;
  keyLabels(labels: Record<string, string>): void;
}

/** Keys come from the whole window, and the mouse from `target`. Gives the function that stops it. */
export function follow(target: EventTarget, taker: Taker): () => void {
  const stopper = new AbortController();
  const on = <Name extends keyof WindowEventMap>(source: EventTarget, name: Name, handle: (event: WindowEventMap[Name]) => unknown) =>
    source.addEventListener(name, handle as EventListener, { signal: stopper.signal, passive: false });
  /** What is down, by its code or its name, and whether the game took it, so that the page must not act on it too. */
  const down = new Map<string, boolean>();
  let tookRightButton = false;
  let turned = 0;

  const press = (code: string, event?: Event) => {
    if (!down.has(code)) down.set(code, taker.input({ [controlOf(code)]: 1 }));
    if (down.get(code)) event?.preventDefault();
  };
  const release = (code: string, event?: Event) => {
    if (down.get(code)) event?.preventDefault();
    const control = controlOf(code);
    if (down.delete(code) && ![...down.keys()].some((other) => controlOf(other) === control)) taker.input({ [control]: 0 });
  };
  const loseFocus = () => (down.clear(), taker.focusLost());

  on(window, "keydown", (event) => {
    // A key that repeats with no press before it was pressed elsewhere.
    if (!isTyping(event) && (!event.repeat || down.has(event.code))) press(event.code, event);
  });
  on(window, "keyup", (event) => {
    release(event.code, event);
    // macOS tells of no key that is let go while Command is down.
    if (event.key !== "Meta" || !/Mac|iP/.test(navigator.platform)) return;
    for (const code of down.keys()) if (!/^(mouse_|Shift|Control|Alt|Meta)/.test(code)) release(code);
  });
  on(target, "mousedown", (event) => {
    const button = MOUSE_BUTTONS[event.button];
    if (!button || isTyping(event)) return;
    // The left button's default is left alone: it gives the page the focus.
    press(button, event.button === 0 ? undefined : event);
    tookRightButton = down.get("mouse_right") ?? false;
  });
  on(window, "mouseup", (event) => release(MOUSE_BUTTONS[event.button] ?? "", event));
  on(target, "contextmenu", (event) => (tookRightButton ? event.preventDefault() : loseFocus())); // a menu swallows releases
  on(target, "mousemove", (event) => taker.move(event.movementX, event.movementY));
  on(target, "wheel", (event) => {
    // Only this older field counts notches, whatever they scroll by.
    const by = -((event as { wheelDeltaY?: number }).wheelDeltaY ?? -event.deltaY) / WHEEL_NOTCH;
    turned = turned * by < 0 ? by : turned + by;
    for (let left = Math.min(Math.floor(Math.abs(turned)), MAX_NOTCHES); left > 0; left--) {
      if (taker.input({ [by < 0 ? "wheel_up" : "wheel_down"]: 1 })) event.preventDefault();
    }
    turned %= 1;
  });
  on(window, "blur", loseFocus);
  on(window, "pagehide", loseFocus);
  document.addEventListener("visibilitychange", () => document.hidden && loseFocus(), { signal: stopper.signal });

  const labels = new Map<string, string>();
  const learnLayout = async () => {
    const changed = [...(await layout())].filter(([key, label]) => label !== labels.get(key));
    if (stopper.signal.aborted) return;
    for (const [key, label] of changed) labels.set(key, label);
    taker.keyLabels(Object.fromEntries(changed));
  };
  on(window, "focus", learnLayout);
  void learnLayout();

  return () => {
    if (!stopper.signal.aborted) loseFocus();
    stopper.abort();
  };
}

function controlOf(code: string): string {
  return KEYS_BY_CODE.get(code) ?? (MOUSE_BUTTONS.includes(code) ? code : ANY_BUTTON);
}

function isTyping(event: Event): boolean {
  const [element] = event.composedPath();
  if (element instanceof HTMLInputElement) return !["button", "checkbox", "radio", "submit"].includes(element.type);
  return element instanceof HTMLElement && (element.isContentEditable || element.matches("textarea, select"));
}

/** Labels come from the layout as a whole: learnt key by key, they would tell what is typed. Only Chromium gives it. */
async function layout(): Promise<Map<string, string>> {
  const { keyboard } = navigator as { keyboard?: { getLayoutMap(): Promise<Iterable<[string, string]>> } };
  const labels = new Map<string, string>();
  for (const [code, character] of (await keyboard?.getLayoutMap().catch(() => undefined)) ?? []) {
    const [key, capital] = [KEYS_BY_CODE.get(code), character.toUpperCase()];
    if (key && /^[^\p{C}\p{Z}]$/u.test(character)) labels.set(key, capital.length === 1 ? capital : character);
  }
  return labels;
}
