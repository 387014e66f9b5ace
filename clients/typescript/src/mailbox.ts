// Lines on their way from the socket to the game, which may be slow to fetch them, as a hidden tab is.

import type { Line, Table } from "./lines.js";
import { View } from "./view.js";

export const FROZEN_MS = 3000;
const OLD_PRESS_MS = 1000;
const MAX_WAITING_LINES = 50_000;
const SILENCE: Line = Object.freeze({ event: "gap", reason: "silence" });

export class Mailbox {
  /** The state at the end of the stream so far. */
  readonly mirror: View;
  /** They do not under a stepped clock. */
  linesAge = true;
  /** A step may bring any number of lines, and the game is waiting for them. */
  isAwaited = false;
  /** The line from which the game is in the latest connection's stream. */
  newStreamGap: Line | undefined;
  #lines: Line[] = [];
  #isNeutral = false;
  #isSilent = false;
  #hasOverflowed = false;
  #poppedMs = performance.now();
  #firstEdgeMs = Infinity;

  constructor(table: Table) {
    this.mirror = new View(table);
  }

  get hasLines(): boolean {
    return this.#lines.length > 0 || this.#hasOverflowed;
  }

  put(line: Line): void {
    this.mirror.apply(line);
    if (line.event === "gap") this.mirror.forgetTotals(() => true); // the snapshot has those that last
    if (line.edge) this.#firstEdgeMs = Math.min(this.#firstEdgeMs, performance.now());
    this.#isNeutral = line.event === "goodbye" || (line.event === "gap" && line.reason === "silence");
    this.#isSilent = false;
    this.#add(line);
  }

  /** The game reads neutral. The mirror stays, since the stream may yet go on. */
  fallSilent(): void {
    if (this.#isNeutral || this.#isSilent) return;
    this.#isSilent = true;
    this.#add(SILENCE);
  }

  /** The same stream goes on, so what the silence closed is opened again. */
  resume(): void {
    if (!this.#isSilent) return;
    this.#isSilent = false;
    if (this.#lines.at(-1) === SILENCE) this.#lines.pop(); // the game never saw it
    else for (const line of this.mirror.snapshot()) this.#add(line);
  }

  popAll(): Line[] {
    const nowMs = performance.now();
    const isOld = this.linesAge && nowMs - this.#poppedMs > FROZEN_MS && nowMs - this.#firstEdgeMs > OLD_PRESS_MS;
    const lines = this.#hasOverflowed || (isOld && this.#lines.at(-1)?.event !== "goodbye") ? this.#summary() : this.#lines;
    [this.#lines, this.#hasOverflowed, this.#poppedMs, this.#firstEdgeMs] = [[], false, nowMs, Infinity];
    return lines;
  }

  #summary(): Line[] {
    const { mirror } = this;
    const gap: Line = { event: "gap", reason: "unpolled" };
    if (this.newStreamGap) this.newStreamGap = gap;
    const goodbye = this.#lines.filter(({ event }) => event === "goodbye").slice(0, 1);
    const table: Line = { tick: mirror.tick, time_ns: mirror.timeNs(), event: "table", ...mirror.table };
    return [gap, table, ...goodbye, ...(this.#isSilent ? [] : mirror.snapshot())];
  }

  #add(line: Line): void {
    if (this.#lines.length >= MAX_WAITING_LINES && !this.isAwaited) [this.#lines, this.#hasOverflowed] = [[], true];
    this.#lines.push(line);
  }
}
