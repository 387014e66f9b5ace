// The names of keys and mouse buttons, and which of them may leave the game.

const words = (text: string) => text.split(" ");
const snake = (code: string) => code.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
const DIGITS = [..."0123456789"];
const MODIFIERS = { Control: "ctrl", Shift: "shift", Alt: "alt", Meta: "meta" };

/** By `KeyboardEvent.code`, which names a key's place, as a config does. */
export const KEYS_BY_CODE: ReadonlyMap<string, string> = new Map(
  [
    ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => [`Key${letter}`, letter.toLowerCase()]),
    ...DIGITS.flatMap((digit) => [[`Digit${digit}`, digit], [`Numpad${digit}`, `numpad_${digit}`]]),
    ...Array.from({ length: 12 }, (_, at) => [`F${at + 1}`, `f${at + 1}`]),
    ...words("Enter Escape Backspace Tab Space Minus Backslash Semicolon Comma Period Slash CapsLock").map((code) => [code, snake(code)]),
    ...words("Insert Home PageUp Delete End PageDown NumpadDivide NumpadMultiply NumpadEnter").map((code) => [code, snake(code)]),
    ...words("Left Right Up Down").map((way) => [`Arrow${way}`, snake(way)]),
    ...Object.entries(MODIFIERS).flatMap(([code, name]) => words("Left Right").map((side) => [code + side, `${snake(side)}_${name}`])),
    ...Object.entries({ Equal: "equals", BracketLeft: "left_bracket", BracketRight: "right_bracket", Quote: "apostrophe", Backquote: "grave" }),
    ...Object.entries({ NumpadSubtract: "numpad_minus", NumpadAdd: "numpad_plus", NumpadDecimal: "numpad_period" }),
  ].map(([code, name]) => [code!, `key_${name}`]),
);

/** By `MouseEvent.button`. */
export const MOUSE_BUTTONS = words("mouse_left mouse_middle mouse_right mouse_back mouse_forward");
export const ANY_BUTTON = "any_button";
const WHEEL = ["wheel_up", "wheel_down"];

export const KEYS: ReadonlySet<string> = new Set([...KEYS_BY_CODE.values(), ...Object.values(MODIFIERS).map((name) => `key_${name}`)]);
export const PASSABLE: ReadonlySet<string> = new Set([...KEYS, ...MOUSE_BUTTONS, ...WHEEL, ANY_BUTTON]);
export const mainName = (key: string): string => (key === "key_esc" ? "key_escape" : key === "key_return" ? "key_enter" : key);

/** Keeps typing private: a key that may not be named is at most `any_button`. See "Keys and mouse buttons" in SPEC.md. */
export class KeyScreen {
  readonly #named = new Set<string>();
  readonly #hidden = new Set<string>();
  #toldAny = false;

  /** What may go on, of keys that have changed. */
  passed(values: Iterable<readonly [string, number]>, bound: readonly string[], isListening: boolean): Record<string, number> {
    const passed: Record<string, number> = {};
    let isAnyNew = false;
    for (const [key, strength] of values) {
      if (this.#named.has(key)) {
        passed[key] = strength;
        if (!strength) this.#named.delete(key);
      } else if (!strength) {
        this.#hidden.delete(key);
      } else if (!this.#hidden.has(key) && key !== ANY_BUTTON && (bound.includes(key) || isListening)) {
        passed[key] = strength;
        isListening = false; // it hears just the first
        if (!WHEEL.includes(key)) this.#named.add(key);
      } else if (!this.#hidden.has(key) && !WHEEL.includes(key)) {
        this.#hidden.add(key);
        isAnyNew = bound.includes(ANY_BUTTON);
      }
    }
    const isAnyDown = isAnyNew || (this.#toldAny && this.#hidden.size > 0);
    if (isAnyDown !== this.#toldAny) passed[ANY_BUTTON] = Number((this.#toldAny = isAnyDown));
    return passed;
  }
}
