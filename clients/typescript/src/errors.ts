export class ConnectError extends Error {
  override readonly name = "ConnectError";
  /** `unreachable`, `key`, `version`, `owned`, `full`, `player`, `config` or `setting`. A later daemon may give others. */
  readonly reason: string;

  constructor(message: string, reason = "unreachable") {
    super(message);
    this.reason = reason;
  }
}

export function noSuch(kind: string, name: string, known: Iterable<string>): RangeError {
  const names = [...known];
  const hint = names.length > 0 && names.length <= 24 ? `. Use one of: ${names.join(", ")}` : "";
  return new RangeError(`no ${kind} ${JSON.stringify(name)}${hint}`);
}

/** NaN is within no range. */
export function within(name: string, value: number, low: number, high: number): number {
  if (typeof value === "number" && value >= low && value <= high) return value;
  throw new RangeError(`${name} is a number from ${low} to ${high}, not ${String(value)}`);
}

export function whole(name: string, value: number, low = 0, high = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value)) return within(name, value, low, high);
  throw new RangeError(`${name} is a whole number, not ${String(value)}`);
}
