// Lines in, state out. This follows "The view" and "Scaled time" in SPEC.md.

import type { ActionInfo, AxisChange, AxisInfo, Edge, Line, NoticeOf, Pair, Stamp, Table } from "./lines.js";

const TICK_PARTS = 256;

interface Activation {
  readonly begin: Edge;
  /** On its action's clock. */
  readonly beganParts: number;
  trigger?: Edge;
}

/** What the lines say of one player, but for what outlives a gap. */
class Stream {
  readonly open = new Map<string, Activation>();
  readonly axes = new Map<string, AxisChange>();
  readonly pads: NoticeOf<"plug" | "unplug">[] = [];
  /** The last word on each binding, and on the device. */
  readonly notices = new Map<string, Line>();
  timeScale = 1;
  #scaledSince = 0;
  #scaledParts = 0;
  #pauseFrom = 0;
  #pauseUntil = 0;
  #pausedBefore = 0;

  parts(tick: number, action?: ActionInfo): number {
    if (action?.unscaled) return this.#clock(tick) * TICK_PARTS;
    return this.#scaledParts + (this.#clock(tick) - this.#scaledSince) * Math.round(this.timeScale * TICK_PARTS);
  }

  scale(tick: number, scale: number): void {
    [this.#scaledParts, this.#scaledSince] = [this.parts(tick), this.#clock(tick)];
    this.timeScale = scale >= 0 && scale <= 4 ? scale : 1;
  }

  pause(tick: number, ticks: number): void {
    this.#pausedBefore = tick - this.#clock(tick);
    [this.#pauseFrom, this.#pauseUntil] = [tick, tick + ticks];
  }

  pauseLeft(tick: number): number {
    return Math.max(0, this.#pauseUntil - Math.max(tick, this.#pauseFrom));
  }

  /** The player's own time, on which a pause and the tick after it are one long tick. */
  #clock(tick: number): number {
    return tick - this.#pausedBefore - Math.max(0, Math.min(tick, this.#pauseUntil) - this.#pauseFrom);
  }
}

class PlayerView {
  stream = new Stream();
  readonly moved = new Map<string, NoticeOf<"motion">>();
  // Latched until the next poll:
  readonly triggered = new Map<string, Edge>();
  readonly ended = new Set<string>();
  readonly deltas = new Map<string, Pair>();
}

export class View {
  table!: Table;
  tick = 0;
  readonly players = new Map<number, PlayerView>();
  // A name that a reload took away stays here and reads neutral, so that the game runs on.
  readonly actions = new Map<string, ActionInfo>();
  readonly axes = new Map<string, AxisInfo>();
  readonly motionAxes = new Set<string>();
  readonly flags = new Set<string>();
  readonly contexts = new Set<string>();

  constructor(table: Table) {
    this.#applyTable(table);
  }

  /** Gives what to pass on: as a rule, just that line. */
  apply(line: Line): Line[] {
    if (line.event === "gap" || line.event === "goodbye") return [...this.#closeAll(line.event === "gap" ? "gap" : "shutdown"), line];
    this.advance(line.tick);
    if (line.edge) return this.#applyEdge(line);
    if (line.event === "table") this.#applyTable(line);
    else this.#applyState(line);
    return [line];
  }

  advance(tick: number): void {
    if (tick > this.tick) this.tick = tick;
  }

  clearLatches(): void {
    for (const { triggered, ended, deltas } of this.players.values()) for (const latch of [triggered, ended, deltas]) latch.clear();
  }

  forgetTotals(isEnded: (line: NoticeOf<"motion">) => boolean): void {
    for (const { moved } of this.players.values()) for (const [name, line] of moved) if (isEnded(line)) moved.delete(name);
  }

  player(number: number): PlayerView {
    let player = this.players.get(number);
    if (!player) this.players.set(number, (player = new PlayerView()));
    return player;
  }

  /** Ticks charged so far, or by the time of the trigger. */
  charge(player: number, action: string, tick = this.tick): number {
    const { stream } = this.player(player);
    const [activation, info] = [stream.open.get(action), this.actions.get(action)];
    if (!activation || activation.trigger) return activation?.trigger?.charge ?? 0;
    const charge = Math.floor(Math.max(0, stream.parts(tick, info) - activation.beganParts) / TICK_PARTS);
    return Math.min(charge, info?.max_charge_ticks || Infinity);
  }

  timeNs(): number {
    const { tick_hz } = this.table;
    return Math.floor(this.tick / tick_hz) * 1e9 + Math.floor(((this.tick % tick_hz) * 1e9) / tick_hz);
  }

  /** The lines that take a neutral view to this state. */
  *snapshot(): Generator<Line> {
    for (const [player, { stream, moved }] of this.#inOrder()) {
      const stamp = this.#stamp(player);
      yield* stream.pads;
      yield* stream.notices.values();
      if (stream.timeScale !== 1) yield { ...stamp, event: "time_scale", scale: stream.timeScale };
      if (stream.pauseLeft(this.tick)) yield { ...stamp, event: "paused", ticks: stream.pauseLeft(this.tick) };
      for (const [action, { begin, beganParts, trigger }] of stream.open) {
        const now = { ...stamp, charge: this.charge(player, action), synthetic: true };
        const fraction = trigger ? 0 : (stream.parts(this.tick, this.actions.get(action)) - beganParts) % TICK_PARTS;
        yield { ...begin, ...now, fraction: fraction || undefined };
        if (trigger) yield { ...trigger, ...now };
      }
      yield* stream.axes.values();
      for (const line of moved.values()) yield { ...line, delta: [0, 0] as const, synthetic: true };
    }
  }

  #inOrder(): [number, PlayerView][] {
    return [...this.players].sort(([a], [b]) => a - b);
  }

  #stamp(player: number): Stamp {
    return { tick: this.tick, time_ns: this.timeNs(), player };
  }

  #applyEdge(edge: Edge): Edge[] {
    const { stream, triggered, ended } = this.player(edge.player);
    const activation = stream.open.get(edge.action);
    if (edge.edge === "missed") return [edge];
    if (edge.edge === "begin") {
      const closing = activation ? this.#close(activation, "gap") : [];
      const charged = (edge.charge ?? 0) * TICK_PARTS + (edge.fraction ?? 0);
      stream.open.set(edge.action, { begin: edge, beganParts: stream.parts(edge.tick, this.actions.get(edge.action)) - charged });
      return [...closing, edge];
    }
    const fitting = activation?.trigger ? ["end", "interrupt"] : ["trigger", "cancel"];
    if (!activation || activation.begin.id !== edge.id || !fitting.includes(edge.edge)) return [];
    if (edge.edge === "trigger") {
      activation.trigger = edge;
      if (!edge.synthetic) triggered.set(edge.action, edge); // a snapshot's is an old press
    } else {
      stream.open.delete(edge.action);
      if (activation.trigger) ended.add(edge.action);
    }
    return [edge];
  }

  #applyState(line: Exclude<Line & Stamp, Edge>): void {
    const { stream, moved, deltas } = this.player(line.player);
    switch (line.event) {
      case undefined:
        stream.axes.set(line.axis, line);
        break;
      case "motion": {
        const [x, y] = line.total;
        const [fromX, fromY] = moved.get(line.name)?.total ?? [0, 0];
        const [dx, dy] = deltas.get(line.name) ?? [0, 0];
        deltas.set(line.name, [dx + (x - fromX), dy + (y - fromY)]);
        moved.set(line.name, line);
        break;
      }
      case "plug":
        stream.pads.push(line);
        break;
      case "unplug": {
        const at = stream.pads.findIndex(({ name }) => name === line.name);
        if (at >= 0) stream.pads.splice(at, 1);
        break;
      }
      case "paused":
        stream.pause(line.tick, line.ticks);
        break;
      case "time_scale":
        stream.scale(line.tick, line.scale);
        break;
      case "rebound":
        stream.notices.set(`${line.of_axis ? "axis" : "action"} ${line.action}`, { ...line, heard: undefined });
        break;
      case "device":
        stream.notices.set("device", line);
    }
  }

  #applyTable({ tick_hz, actions, axes, flags, contexts }: Table): void {
    this.table = { tick_hz, actions, axes, flags, contexts };
    for (const action of actions) this.actions.set(action.name, action);
    for (const axis of axes) this.axes.set(axis.name, axis);
    for (const axis of axes) if (axis.motion) this.motionAxes.add(axis.name);
    for (const flag of flags) this.flags.add(flag);
    for (const context of contexts) this.contexts.add(context);
    for (const { stream } of this.players.values()) {
      for (const [name, { value }] of stream.axes) {
        if (!axes.some((axis) => axis.name === name && axis.dimensions === (typeof value === "number" ? 1 : 2))) stream.axes.delete(name);
      }
    }
    this.forgetTotals(({ name }) => !axes.some((axis) => axis.name === name && axis.motion));
  }

  #closeAll(reason: string): Edge[] {
    const closing = this.#inOrder().flatMap(([, { stream }]) => [...stream.open.values()].flatMap((each) => this.#close(each, reason)));
    for (const player of this.players.values()) player.stream = new Stream();
    if (reason === "shutdown") this.forgetTotals(() => true);
    this.tick = 0; // what follows may count from there again
    return closing;
  }

  #close({ begin: { player, action, id }, trigger }: Activation, reason: string): Edge[] {
    return this.#applyEdge({ ...this.#stamp(player), action, edge: trigger ? "interrupt" : "cancel", id, reason, synthetic: true });
  }
}
