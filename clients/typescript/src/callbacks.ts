// Runs a game's callbacks: one for each edge, and one for each tick of an open activation.

import type { Edge, EdgeKind, Line } from "./lines.js";
import type { View } from "./view.js";

const MAX_TICKS_MADE_UP = 100_000;

/** One tick on which an action is charging or active. */
export interface Progress {
  readonly tick: number;
  readonly player: number;
  readonly action: string;
  readonly id: number | undefined;
  readonly charge: number;
}

export type Callbacks = { readonly [Kind in EdgeKind]?: (edge: Edge) => void } & {
  /** Once for each tick on which the action is charging. */
  readonly charge?: (progress: Progress) => void;
  /** Once for each tick on which it is active. */
  readonly update?: (progress: Progress) => void;
};

export class Caller {
  readonly onLine = new Set<(line: Line) => void>();
  readonly onAction = new Set<{ action: string; callbacks: Callbacks }>();
  readonly #view: View;
  /** By player and action: the edge that began its phase, and the tick that is next. */
  readonly #open = new Map<string, { edge: Edge; tick: number }>();

  constructor(view: View) {
    this.#view = view;
  }

  runFor(line: Line, currentTick: number): void {
    if (line.edge === "begin" || line.edge === "trigger") {
      // A snapshot may be dated long ago, when the last thing happened.
      this.#open.set(`${line.player} ${line.action}`, { edge: line, tick: Math.max(line.tick, line.synthetic ? currentTick : 0) });
    } else if (line.edge && line.edge !== "missed") {
      this.#open.delete(`${line.player} ${line.action}`);
    }
    for (const callback of [...this.onLine]) callback(line);
    if (line.edge) for (const callbacks of this.#callbacksOf(line.action)) callbacks[line.edge]?.(line);
  }

  /** Calls charge and update for the ticks that have not had them, in order of time. */
  runTicksBefore(until: number): void {
    const open = [...this.#open.values()];
    for (const each of open) each.tick = Math.max(each.tick, until - MAX_TICKS_MADE_UP);
    for (let tick; (tick = Math.min(...open.map((each) => each.tick))) < until; ) {
      for (const each of open.filter((one) => one.tick === tick)) {
        const { player, action, id, edge } = each.edge;
        const called = this.#callbacksOf(action).flatMap((callbacks) => callbacks[edge === "begin" ? "charge" : "update"] ?? []);
        each.tick = called.length > 0 ? tick + 1 : until;
        for (const callback of called) callback({ tick, player, action, id, charge: this.#view.charge(player, action, tick) });
      }
    }
  }

  #callbacksOf(action: string): Callbacks[] {
    return [...this.onAction].filter((each) => each.action === action).map((each) => each.callbacks);
  }
}
