// What a game calls. State changes only inside `poll()`.

import { type Callbacks, Caller } from "./callbacks.js";
import { noSuch, whole, within } from "./errors.js";
import { type Caption, type Legend, lookUp, type Request } from "./frames.js";
import { ANY_BUTTON, KEYS, KeyScreen, mainName, PASSABLE } from "./keys.js";
import type { AxisValue, Edge, Line, Pair, Table, Tuning } from "./lines.js";
import type { Options } from "./link.js";
import { follow } from "./page.js";
import { MAX_MOTION, Session } from "./session.js";
import type { View } from "./view.js";

const MAX_PLAYERS = 64;
const MAX_LABEL_BYTES = 24;
const MAX_SAVED_BYTES = 256 * 1024;
const MAX_CANCEL_CONTROLS = 16;
const SIDES = { 1: ["negative", "positive"], 2: ["left", "right", "up", "down"] };
const AT_REST: Pair = Object.freeze([0, 0] as const);

export interface At {
  /** The tick on which the command is to take effect. The default is the next. */
  readonly atTick?: number;
}

/** As a config writes it, or an axis's table of sides: `{ left: "key_a", right: "key_d" }`. */
export type Binding = string | Readonly<Record<string, string>>;

export interface ListenOptions extends At {
  /** The name is that of an axis, though an action has it too. */
  readonly axis?: boolean;
  /** Replace only the binding on the same kind of device. */
  readonly keep?: boolean;
  /** Give the old binding to an action of the same context that had the new one. */
  readonly swap?: boolean;
  /** Controls that end the listening with no change. */
  readonly cancel?: readonly string[];
}

let make: (session: Session) => Client;

/** Resolves once the table and a snapshot are in. Rejects with a `ConnectError`. */
export async function connect(options: Options = {}): Promise<Client> {
  const session = new Session(options);
  await session.join(options.timeoutMs ?? 5000);
  return make(session);
}

/** Where a call takes a `player`, that is for a client that watches them all. */
export class Client {
  /** The one that it owns or watches, or 1. */
  readonly player: number;
  readonly #session: Session;
  readonly #view: View;
  readonly #caller: Caller;
  readonly #detachers = new Set<() => void>();
  #legends: ReadonlyMap<number, Legend>;
  #screen = new KeyScreen();
  #listening: string | null = null;
  // Kept between polls, so that a callback that throws costs the game no edge. Both are last first.
  #arrived: Line[] = [];
  #applied: Line[] = [];
  #edges: Edge[] = [];

  static {
    make = (session) => new Client(session);
  }

  private constructor(session: Session) {
    this.player = session.welcome.player ?? 1;
    this.#session = session;
    this.#view = session.view;
    this.#caller = new Caller(session.view);
    this.#legends = session.legends;
  }

  /** The tick rate, and the actions, axes, flags and contexts of the config. */
  get table(): Table {
    return this.#view.table;
  }

  /** The last tick that had run at the last poll. */
  get tick(): number {
    return this.#view.tick;
  }

  /** An estimate of the daemon's game time now. */
  get timeNs(): number {
    return this.#session.timeNs;
  }

  /** False while the bridge or the daemon is silent or gone. The client keeps trying. */
  get connected(): boolean {
    return this.#session.isConnected;
  }

  // ---- Polling

  /** Brings the state up to date, runs callbacks, and gives the new edges. Call it once a frame. */
  poll(): Edge[] {
    const session = this.#session;
    session.link.checkForFreeze();
    session.releaseMotion();
    if (this.#edges.length === 0) this.#view.clearLatches();
    this.#legends = session.legends;
    this.#arrived = session.mailbox.popAll().reverse().concat(this.#arrived);
    const { tick } = session;
    this.#deliver(tick);
    this.#view.advance(tick);
    this.#caller.runTicksBefore(tick + 1);
    return this.#edges.splice(0);
  }

  /** For a program with no frames. Resolves when there is something to poll, or with false after so long. */
  wait(timeoutMs?: number): Promise<boolean> {
    const session = this.#session;
    return session.waitFor(() => session.mailbox.hasLines || this.#arrived.length > 0 || this.#legends !== session.legends || session.isClosed, timeoutMs);
  }

  /** Lets a stepped clock run so many more ticks, and polls when it has. */
  async step(ticks = 1): Promise<Edge[]> {
    await this.#session.step(whole("ticks", ticks));
    return this.poll();
  }

  /** Frees the player, after the last commands. One more poll then closes what is open. */
  close(): Promise<void> {
    for (const detach of this.#detachers) detach();
    return this.#session.close();
  }

  /** Adds callbacks for an action. Gives the function that takes them away. */
  on(action: string, callbacks: Callbacks): () => void {
    const entry = { action: this.#action(action), callbacks };
    this.#caller.onAction.add(entry);
    return () => void this.#caller.onAction.delete(entry);
  }

  /** The same, for every line in order: edges, axes and notices. */
  onLine(callback: (line: Line) => void): () => void {
    this.#caller.onLine.add(callback);
    return () => void this.#caller.onLine.delete(callback);
  }

  // ---- State

  isActive(action: string, player?: number): boolean {
    return this.#activation(action, player)?.trigger !== undefined;
  }

  isCharging(action: string, player?: number): boolean {
    return this.#activation(action, player) !== undefined && !this.isActive(action, player);
  }

  /** Whether the last poll brought a trigger, other than a snapshot's. */
  justTriggered(action: string, player?: number): boolean {
    return this.#latched(action, player) !== undefined;
  }

  /** Whether the last poll brought an end or an interrupt. */
  justEnded(action: string, player?: number): boolean {
    return this.#stateOf(player).ended.has(this.#action(action));
  }

  /** Ticks charged so far; once triggered, the charge of the trigger; when idle, 0. */
  charge(action: string, player?: number): number {
    const latched = this.#latched(action, player);
    return latched ? (latched.charge ?? 0) : this.#view.charge(player ?? this.player, action);
  }

  /** How hard the control was pressed at the trigger; when idle, 0. */
  strength(action: string, player?: number): number {
    return (this.#latched(action, player) ?? this.#activation(action, player)?.trigger)?.strength ?? 0;
  }

  /** A 1-D axis, or the x of a 2-D one. */
  axis(name: string, player?: number): number {
    return this.axis2(name, player)[0];
  }

  /** A 2-D axis: right and down are positive. The y of a 1-D one is 0. */
  axis2(name: string, player?: number): readonly [x: number, y: number] {
    const value: AxisValue = this.#stateOf(player).stream.axes.get(this.#axis(name))?.value ?? AT_REST;
    return typeof value === "number" ? [value, 0] : value;
  }

  /** How far a motion axis moved between the last two polls. */
  delta(name: string, player?: number): readonly [x: number, y: number] {
    this.#requireGame("delta");
    if (!this.#view.motionAxes.has(this.#axis(name))) throw new RangeError(`${name} is bound to no mouse or gyro. Read it with axis2()`);
    return this.#stateOf(player).deltas.get(name) ?? AT_REST;
  }

  // ---- Prompts

  /** Of the device used last: xbox, playstation, nintendo, generic or keyboard. */
  family(player?: number): string {
    return this.#legend("family", player).family ?? "generic";
  }

  /** What that device has printed on it for an action, an axis or a side. "" if nothing. */
  prompt(name: string, options: { axis?: boolean; player?: number } = {}): string {
    return this.#caption("prompt", name, options)?.prompt ?? "";
  }

  /** Those in force for an action, an axis or a side, as a config writes them. */
  bindings(name: string, options: { axis?: boolean; player?: number } = {}): readonly string[] {
    return this.#caption("bindings", name, options)?.bindings ?? [];
  }

  tuning(axis: string, player?: number): Tuning {
    const { scale = 1, invert_x = false, invert_y = false, deadzone = 0 } = lookUp(this.#legend("tuning", player).tunings, this.#axis(axis)) ?? {};
    return { scale, invertX: invert_x, invertY: invert_y, deadzone };
  }

  /** The player's rebinds and tuning, as text for `loadBindings`. */
  saveBindings(player?: number): string {
    return this.#legend("saveBindings", player).saved ?? "";
  }

  /** The name given to `listen`, from that call until a poll brings its end. */
  listening(): string | null {
    this.#requireGame("listening");
    return this.#listening;
  }

  // ---- Keyboard and mouse

  /**
   * Passes on the page's keys, the mouse over `target`, the loss of focus and the layout's labels.
   * Only bound keys leave the page, and none that is typed into a field. Gives the function that stops it.
   */
  attach(target: EventTarget = window): () => void {
    this.#requireOwner();
    this.#requireGame("attach");
    const stop = follow(target, {
      input: (values) => this.#pass(values),
      move: (dx, dy) => this.move("mouse", dx, dy),
      focusLost: () => this.focusLost(),
      keyLabels: (labels) => this.keyLabels(labels),
    });
    this.#detachers.add(stop);
    return () => (this.#detachers.delete(stop), stop());
  }

  /** Keys and mouse buttons that have changed, for an engine that reads the events itself: `{ key_space: 1 }`. */
  input(values: Readonly<Record<string, number>>): void {
    this.#pass(values);
  }

  /** Motion: of the mouse in counts, or of a gyro in degrees. */
  move(control: "mouse" | "gyro", dx: number, dy: number): void {
    this.#requireOwner();
    if (control !== "mouse" && control !== "gyro") throw noSuch("motion", control, ["mouse", "gyro"]);
    within("dx", dx, -MAX_MOTION, MAX_MOTION);
    within("dy", dy, -MAX_MOTION, MAX_MOTION);
    if (this.#legend("move").passed?.includes(control) && (dx || dy)) this.#session.move(control, dx, dy);
  }

  /** Voids what keys and mouse buttons hold, since their releases will never come. */
  focusLost(): void {
    this.#requireOwner();
    this.#requireGame("focusLost");
    this.#screen = new KeyScreen();
    this.#session.command({ type: "focus_lost" }, { isOfWindow: true });
  }

  /** What the player's layout has printed on keys: `{ key_w: "Z" }`. */
  keyLabels(labels: Readonly<Record<string, string>>): void {
    this.#requireGame("keyLabels");
    for (const [key, label] of Object.entries(labels)) {
      if (!KEYS.has(mainName(key))) throw noSuch("key", key, KEYS);
      if (bytesOf(label) > MAX_LABEL_BYTES || /\p{C}/u.test(label)) throw new RangeError(`the label of ${key} is at most ${MAX_LABEL_BYTES} bytes of text`);
    }
    for (const [key, label] of Object.entries(labels)) this.#give({ type: "key_labels", labels: { [mainName(key)]: label } });
  }

  // ---- Commands

  flag(name: string, on = true, at?: At): void {
    this.#give({ type: "flag", name: known("flag", name, this.#view.flags), on: Boolean(on) }, at);
  }

  /** Makes a charging action trigger, ready or not. */
  trigger(action: string, at?: At): void {
    this.#giveToActivation("trigger", action, at);
  }

  /** Ends an active action. */
  finish(action: string, at?: At): void {
    this.#giveToActivation("finish", action, at);
  }

  /** Interrupts an active action, or cancels a charging one. */
  interrupt(action: string, at?: At): void {
    this.#giveToActivation("interrupt", action, at);
  }

  /** Drops every stroke that waits in a buffer. */
  clear(at?: At): void {
    this.#give({ type: "clear" }, at);
  }

  /** Takes the input for the game's own UI, or gives it back. */
  capture(on = true, at?: At): void {
    this.#give({ type: "capture", on: Boolean(on) }, at);
  }

  context(name: string, at?: At): void {
    this.#give({ type: "context", name: known("context", name, this.#view.contexts) }, at);
  }

  /** Hit-stop: the player's timers stand still. 0 ends a pause. */
  pause(ticks: number, at?: At): void {
    this.#give({ type: "pause", ticks: whole("ticks", ticks) }, at);
  }

  /** Slows the player's actions down or speeds them up, from 0, which is a pause, to 4. */
  timeScale(scale: number, at?: At): void {
    this.#requireGame("timeScale");
    this.#give({ type: "time_scale", scale: within("the time scale", scale, 0, 4) }, at);
  }

  /** Runs the two motors of the player's pads, each from 0 to 1. Strengths of 0 stop them. */
  rumble(low: number, high: number, seconds: number, at?: At): void {
    this.#requireGame("rumble");
    const duration_ms = Math.ceil(Math.round(within("seconds", seconds, 0, 30) * 1e6) / 1e3);
    this.#give({ type: "rumble", low: within("low", low, 0, 1), high: within("high", high, 0, 1), duration_ms }, at);
  }

  /** Moves the pads of one seat to another. If pads sit there, the two swap. */
  seat(from: number, to: number): void {
    this.#requireGame("seat");
    this.#give({ type: "seat", from_seat: whole("a seat", from, 1, MAX_PLAYERS), to_seat: whole("a seat", to, 1, MAX_PLAYERS) });
  }

  // ---- A controls menu

  /** Replaces the bindings of an action, an axis or a side. `null` restores the config's. */
  rebind(name: string, bind: Binding | readonly Binding[] | null, options: At & { axis?: boolean } = {}): void {
    const axis = this.#isAxis(name, options.axis);
    if (axis) this.#requireGame("a rebind of an axis");
    this.#give({ type: "rebind", action: name, bind: bind === null ? null : ([bind].flat() as Binding[]).map(written), axis }, options);
  }

  /** Binds an action, an axis or a side to the next control pressed. `null` stops listening. */
  listen(name: string | null, options: ListenOptions = {}): void {
    const { keep = false, swap = false, cancel = [] } = options;
    const axis = name !== null && this.#isAxis(name, options.axis);
    if (axis || keep || swap || cancel.length > 0) this.#requireGame("listen for an axis, or with keep, swap or cancel");
    if (cancel.length > MAX_CANCEL_CONTROLS) throw new RangeError(`cancel may name at most ${MAX_CANCEL_CONTROLS} controls`);
    const isSent = this.#give({ type: "listen", action: name, axis, keep, swap, cancel }, options);
    this.#listening = isSent ? name : null;
  }

  /** Sets what is given of how an axis responds. With nothing given, restores the config's. */
  tune(axis: string, options: Partial<Tuning> & At = {}): void {
    const { scale, invertX, invertY, deadzone } = options;
    this.#requireGame("tune");
    within("scale", scale ?? 0, 0, 1000);
    within("deadzone", deadzone ?? 0, 0, 0.9);
    this.#give({ type: "tune", axis: this.#axis(axis), scale, invert_x: invertX, invert_y: invertY, deadzone }, options);
  }

  /** Goes by what `saveBindings` gave. What no longer fits is skipped, with a warning. */
  loadBindings(text: string, at?: At): void {
    this.#requireGame("loadBindings");
    if (typeof text !== "string") throw new TypeError(`give the text that saveBindings() gave, not ${String(text)}`);
    if (bytesOf(text) > MAX_SAVED_BYTES) throw new RangeError(`saved bindings may be at most ${MAX_SAVED_BYTES / 1024} KiB long`);
    this.#give({ type: "load_bindings", text }, at);
  }

  // ---- The rest is private

  #deliver(tick: number): void {
    for (;;) {
      const [line, next] = [this.#applied.pop(), this.#arrived.at(-1)];
      if (line) {
        if (line.edge) this.#edges.push(line);
        else this.#note(line);
        this.#caller.runFor(line, tick);
      } else if (next) {
        if ("tick" in next) this.#caller.runTicksBefore(next.tick);
        this.#applied = this.#view.apply(this.#arrived.pop()!).reverse();
      } else {
        return;
      }
    }
  }

  #note(line: Line): void {
    if (line.event === "gap") this.#session.noteDelivered(line);
    if (line.event === "listen_cancelled" || (line.event === "rebound" && line.heard)) {
      const name = this.#listening;
      if (name === line.action || (line.of_axis && name?.replace(/\.\w+$/, "") === line.action)) this.#listening = null;
    } else if (line.event === "warning") {
      this.#session.warn(`player ${line.player}: ${line.text}`);
    } else if (line.event === "gap" && line.reason === "unpolled" && this.#listening !== null) {
      this.listen(null); // the daemon may still be listening
    } else if (line.event === "goodbye" || (line.event === "gap" && line.reason !== "silence")) {
      this.#listening = null;
    }
  }

  /** Says whether any went by its name. */
  #pass(given: Readonly<Record<string, number>>): boolean {
    this.#requireOwner();
    const changes = Object.entries(given).map(([key, value]) => [known("key or mouse button", mainName(key), PASSABLE), within("a key's strength", +value, 0, 1)] as const);
    const values = this.#screen.passed(changes, this.#legend("input").passed ?? [], this.#listening !== null);
    if (Object.keys(values).length > 0) this.#session.command({ type: "input", values }, { isOfWindow: true });
    return Object.keys(values).some((key) => key !== ANY_BUTTON);
  }

  #give(request: Request, { atTick }: At = {}): boolean {
    this.#requireOwner();
    return this.#session.command({ ...request, at_tick: atTick === undefined ? undefined : whole("atTick", atTick) });
  }

  #giveToActivation(type: string, action: string, at?: At): void {
    this.#requireOwner();
    // With none open, a command could only hit an activation that the game has not seen.
    const activation = this.#activation(action);
    if (activation) this.#give({ type, action, id: activation.begin.id }, at);
  }

  #requireOwner(): void {
    if (this.#session.watches) throw new Error("a client that only watches can give no commands");
  }

  #requireGame(call: string): void {
    if (this.#session.welcome.features.includes("game")) return;
    throw new Error(`${call} needs a later daemon, which has the feature \`game\`. Update inputd and restart it`);
  }

  #player(player = this.player): number {
    const followed = this.#session.welcome.player;
    if (followed && followed !== player) throw new RangeError(`this client follows only player ${followed}, not ${player}`);
    return whole("player", player, 1, MAX_PLAYERS);
  }

  #stateOf(player?: number) {
    return this.#view.player(this.#player(player));
  }

  #activation(action: string, player?: number) {
    return this.#stateOf(player).stream.open.get(this.#action(action));
  }

  /** Its values are the ones to act on, even if the action has ended or begun again since. */
  #latched(action: string, player?: number): Edge | undefined {
    return this.#stateOf(player).triggered.get(this.#action(action));
  }

  #legend(call: string, player?: number): Legend {
    this.#requireGame(call);
    return this.#legends.get(this.#player(player)) ?? {};
  }

  #caption(call: string, name: string, { axis, player }: { axis?: boolean; player?: number }): Caption | undefined {
    const legend = this.#legend(call, player);
    return lookUp(this.#isAxis(name, axis) ? legend.axes : legend.actions, name);
  }

  /** Whether the name is that of an axis or a side. Throws if it is no name. */
  #isAxis(name: string, mustBe = false): boolean {
    const { actions, axes } = this.#view;
    if (!mustBe && actions.has(name)) return false;
    const sides = [...axes.values()].flatMap((axis) => SIDES[axis.dimensions].map((side) => `${axis.name}.${side}`));
    if (axes.has(name) || sides.includes(name)) return true;
    throw noSuch(mustBe ? "axis" : "action or axis", name, [...(mustBe ? [] : actions.keys()), ...axes.keys()]);
  }

  #action(name: string): string {
    return known("action", name, this.#view.actions);
  }

  #axis(name: string): string {
    return known("axis", name, this.#view.axes);
  }
}

function known(kind: string, name: string, names: ReadonlySet<string> | ReadonlyMap<string, unknown>): string {
  if (!names.has(name)) throw noSuch(kind, name, names.keys());
  return name;
}

function written(binding: Binding): string {
  if (typeof binding === "string") return binding;
  return `{ ${Object.entries(binding).map(([side, control]) => `${side} = ${JSON.stringify(control)}`).join(", ")} }`;
}

const bytesOf = (text: string) => new TextEncoder().encode(text).length;
