// The commands whose effect lasts, which a new socket must be given again.
// While a socket stays open, the bridge does the same for each new connection to the daemon.

import type { Request } from "./frames.js";

const MAX_KEPT_COMMANDS = 1024;
const BINDINGS = "bindings";

interface Kept {
  readonly subject: string;
  request: Request;
  /** Its number among this socket's frames, from 1. */
  frame: number;
}

function subjectOf(request: Request): string | undefined {
  switch (request.type) {
    case "flag":
      return `flag ${request.name}`;
    case "key_labels":
      return `label ${Object.keys(request.labels as object)}`;
    case "capture":
    case "context":
    case "time_scale":
      return request.type;
    case "rebind":
    case "tune":
    case "load_bindings":
      return BINDINGS;
  }
  return undefined;
}

export const lasts = (request: Request): boolean => subjectOf(request) !== undefined;

export class Lasting {
  /** In the order in which they take effect, but for those that still wait for their tick. */
  #kept: Kept[] = [];

  /** `frame` is Infinity if it was not sent. */
  note(request: Request, frame: number): void {
    const subject = subjectOf(request);
    if (subject === undefined) return;
    // A rebind replaces none, since it may be refused.
    if (subject !== BINDINGS) this.#kept = this.#kept.filter((each) => each.subject !== subject || each.request.at_tick !== request.at_tick);
    this.#kept.push({ subject, request, frame });
    if (this.#kept.length <= MAX_KEPT_COMMANDS) return;
    const last = new Map(this.#kept.map((each) => [each.subject, each]));
    const spare = this.#kept.find((each) => each !== last.get(each.subject));
    this.#kept = this.#kept.filter((each) => each !== spare);
  }

  /** Those that waited for this tick, or an earlier one, have taken effect. */
  passTo(tick: number): void {
    const due = this.#kept.filter(({ request }) => request.at_tick !== undefined && request.at_tick <= tick);
    if (due.length === 0) return;
    this.#kept = this.#kept.filter((each) => !due.includes(each));
    for (const { request, frame } of due.sort((a, b) => a.request.at_tick! - b.request.at_tick!)) this.note({ ...request, at_tick: undefined }, frame);
  }

  /** The bridge's commands stand for what so many frames did to the bindings, with all that `listen` heard. */
  settle(frames: number, commands: readonly Request[]): void {
    const others = this.#kept.filter(({ subject, frame }) => subject !== BINDINGS || frame > frames);
    this.#kept = [...commands.map((request) => ({ subject: BINDINGS, request, frame: 0 })), ...others];
  }

  giveAgain(send: (request: Request) => number): void {
    for (const each of this.#kept) each.frame = send(each.request);
  }
}
