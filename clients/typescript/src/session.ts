// One game's dealings with the daemon, across however many sockets and connections.

import { ConnectError } from "./errors.js";
import { type Frame, type Greeting, type Legend, lookUp, type Request, type Welcome } from "./frames.js";
import { Lasting, lasts } from "./lasting.js";
import type { Line, NoticeOf, Pair, Table } from "./lines.js";
import { Link, type Listener, type Options } from "./link.js";
import { Mailbox } from "./mailbox.js";
import { View } from "./view.js";

export const MAX_MOTION = 1_000_000;
const MIN_MOVE_GAP_MS = 4;
const MAX_RECKONED_MS = 500;

export class Session implements Listener {
  readonly link: Link;
  readonly warn: (text: string) => void;
  // These three are there once `join` has returned.
  mailbox!: Mailbox;
  view!: View;
  /** Of the latest connection. */
  welcome!: Welcome;
  /** By player. A change makes a new map. */
  legends: ReadonlyMap<number, Legend> = new Map();
  isClosed = false;
  /** Whether a game that only watches was asked for. */
  readonly watches: boolean;

  readonly #lasting = new Lasting();
  readonly #waiters = new Set<() => void>();
  readonly #sums = new Map<string, Pair>();
  #sumsTimer: ReturnType<typeof setTimeout> | undefined;
  #isJoined = false;
  #hasWelcome = false; // on this socket
  #rejection: ConnectError | undefined;
  #firstTable: NoticeOf<"table"> | undefined;
  #nextWelcome: Welcome | undefined; // it counts from the gap that follows it
  #gameEpoch = "";
  #totalsSince: Readonly<Record<string, number>> = {};
  #clock = { time_ns: 0, running: false, connected: false, heardMs: 0 };
  #askedTick = -1;
  #steppedTick = -1;
  #losses = 0;

  constructor(options: Options) {
    this.warn = options.onWarning ?? ((text) => console.warn(`inputd: ${text}`));
    this.watches = options.watch ?? false;
    this.link = new Link(options, this);
  }

  get linesAge(): boolean {
    return !this.welcome?.stepped;
  }

  get isConnected(): boolean {
    return this.#hasWelcome && !this.link.isSilent && this.#clock.connected && !this.isClosed;
  }

  get timeNs(): number {
    const { time_ns, running, heardMs } = this.#clock;
    return time_ns + (running ? Math.round(Math.min(performance.now() - heardMs, MAX_RECKONED_MS) * 1e6) : 0);
  }

  /** The last tick whose lines should have arrived. */
  get tick(): number {
    const [{ timeNs }, { tick_hz }] = [this, this.mailbox.mirror.table];
    return Math.floor(timeNs / 1e9) * tick_hz + Math.floor((((timeNs % 1e9) + 1) * tick_hz - 1) / 1e9);
  }

  async join(timeoutMs: number): Promise<void> {
    const isRefused = () => this.#rejection !== undefined && this.#rejection.reason !== "unreachable";
    await this.waitFor(() => this.#isJoined || isRefused(), timeoutMs);
    if (this.#isJoined) return;
    await this.close();
    const cause = this.link.hasOpened
      ? "the bridge answers, but no daemon did. Is `inputd serve` running?"
      : "no socket opened. Is `inputd bridge web` running, and if this page is not on loopback, does its --origin name it?";
    throw this.#rejection ?? new ConnectError(`${this.link.place}: in ${timeoutMs / 1000} s ${cause}`);
  }

  waitFor(holds: () => boolean, timeoutMs = Infinity): Promise<boolean> {
    return new Promise((resolve) => {
      const end = () => (clearTimeout(timer), this.#waiters.delete(look), resolve(holds()));
      const look = () => void (holds() && end());
      const timer = timeoutMs < 2 ** 31 ? setTimeout(end, timeoutMs) : undefined;
      this.#waiters.add(look);
      look();
    });
  }

  async step(ticks: number): Promise<void> {
    if (!this.welcome.stepped) throw new Error("step() needs a daemon started with `--clock stepped`");
    const [losses, tick] = [this.#losses, Math.max(this.#askedTick, this.#steppedTick) + ticks];
    this.releaseMotion();
    if (this.#hasWelcome && !this.isClosed) {
      this.link.send({ type: "step", tick: (this.#askedTick = tick) });
      this.mailbox.isAwaited = true;
      await this.waitFor(() => this.#steppedTick >= tick || this.#losses !== losses || this.isClosed);
      this.mailbox.isAwaited = this.#steppedTick < this.#askedTick;
      if (this.#losses === losses && this.#steppedTick >= tick) return;
    }
    throw new ConnectError(`${this.link.place}: ${this.isClosed ? "the client is closed" : "the connection to the daemon was lost"}`);
  }

  async close(): Promise<void> {
    this.releaseMotion();
    clearTimeout(this.#sumsTimer);
    this.isClosed = true;
    const closing = this.link.close();
    this.onLoss();
    await closing;
  }

  // ---- Up

  /** Says whether it was sent. Until the game has been given the gap of a new connection, its ids and ticks are the old one's. */
  command(given: Request, { isOfWindow = false } = {}): boolean {
    const isStale = this.welcome.epoch !== this.#gameEpoch || (given.at_tick ?? Infinity) <= this.view.tick;
    const request = isStale ? { ...given, at_tick: undefined } : given;
    this.releaseMotion();
    const mayGo = this.#hasWelcome && (lasts(request) || isOfWindow || !this.mailbox.newStreamGap);
    const frame = mayGo ? this.link.send(request) : Infinity;
    this.#lasting.note(request, frame);
    return frame !== Infinity;
  }

  /** Summed, so that a mouse of any rate costs few frames. */
  move(control: string, dx: number, dy: number): void {
    const [x, y] = this.#sums.get(control) ?? [0, 0];
    const isFull = Math.max(Math.abs(x + dx), Math.abs(y + dy)) > MAX_MOTION;
    if (isFull) this.releaseMotion();
    this.#sums.set(control, isFull ? [dx, dy] : [x + dx, y + dy]);
    if (this.#sumsTimer === undefined) this.#sendSums();
  }

  releaseMotion(): void {
    if (this.#hasWelcome) for (const [control, [dx, dy]] of this.#sums) this.link.send({ type: "move", control, dx, dy });
    this.#sums.clear();
  }

  #sendSums(): void {
    this.#sumsTimer = this.#sums.size > 0 ? setTimeout(() => this.#sendSums(), MIN_MOVE_GAP_MS) : undefined;
    this.releaseMotion();
  }

  // ---- Down

  /** The game is being given this gap. It may hide a restart, or tables that ended a motion axis. */
  noteDelivered(gap: Line): void {
    const hasRestarted = gap === this.mailbox.newStreamGap && this.#gameEpoch !== this.welcome.epoch;
    if (gap === this.mailbox.newStreamGap) [this.mailbox.newStreamGap, this.#gameEpoch] = [undefined, this.welcome.epoch];
    this.view.forgetTotals(({ name, tick }) => hasRestarted || tick < (lookUp(this.#totalsSince, name) ?? 0));
  }

  onSilence(): void {
    this.mailbox?.fallSilent();
    this.#wake();
  }

  onLoss(rejection?: ConnectError): void {
    if (this.#isJoined && rejection && rejection.message !== this.#rejection?.message) this.warn(`cannot reconnect to ${rejection.message}`);
    [this.#hasWelcome, this.#nextWelcome, this.#rejection] = [false, undefined, rejection ?? this.#rejection];
    this.#losses++;
    this.onSilence();
  }

  onFrame(frame: Exclude<Frame, Greeting>): void {
    if (this.#hasWelcome) {
      this.mailbox.resume();
      this.#receive(frame);
    } else if (frame.event === "table") {
      this.#firstTable = frame;
    } else if (frame.event === "welcome" && this.#firstTable) {
      this.#beginSocket(frame, this.#firstTable);
    }
    this.#wake();
  }

  #receive(frame: Exclude<Frame, Greeting>): void {
    switch (frame.event) {
      case "clock":
        this.#clock = { ...frame, heardMs: performance.now() };
        if (!this.#nextWelcome) this.#lasting.passTo(this.tick);
        return;
      case "welcome":
        this.#nextWelcome = frame;
        return;
      case "ready":
        [this.#isJoined, this.#rejection] = [true, undefined];
        return;
      case "legend":
        this.legends = new Map([...this.legends, ...frame.players.map((each) => [each, { ...this.legends.get(each), ...frame }] as const)]);
        return;
      case "settled":
        return this.#lasting.settle(frame.frames, frame.commands);
      case "stepped":
        this.#steppedTick = frame.tick;
        return;
      case "step_lost":
        this.#askedTick = -1;
        this.#losses++;
        return;
      case "refused":
        return this.warn(`refused ${frame.text}`);
      default:
        return this.#receiveLine(frame);
    }
  }

  #receiveLine(line: Line): void {
    if (line.event === "gap" && this.#nextWelcome) {
      this.#beginStream(this.#nextWelcome);
      this.mailbox.newStreamGap = line;
    } else if (line.event === "gap" || line.event === "goodbye") {
      this.#clock.connected = false;
    } else if (line.event === "table") {
      const motionAxes = line.axes.filter(({ motion }) => motion);
      this.#totalsSince = Object.fromEntries(motionAxes.map(({ name }) => [name, lookUp(this.#totalsSince, name) ?? line.tick]));
    } else if (line.event === "motion" && line.synthetic && !this.#isJoined) {
      this.view.player(line.player).moved.set(line.name, line); // it moved before the game
    }
    this.mailbox.put(line);
  }

  #beginSocket(welcome: Welcome, table: NoticeOf<"table">): void {
    if (this.mailbox) {
      const gap: Line = { event: "gap", reason: welcome.epoch === this.welcome.epoch ? "reconnect" : "restart" };
      this.mailbox.put((this.mailbox.newStreamGap = gap));
      if (textOf(table) !== textOf(this.mailbox.mirror.table)) this.mailbox.put(table);
    } else {
      [this.mailbox, this.view, this.#gameEpoch] = [new Mailbox(table), new View(table), welcome.epoch];
    }
    this.#beginStream(welcome);
    this.#hasWelcome = true;
    this.#clock = { time_ns: table.time_ns, running: false, connected: true, heardMs: 0 };
    if (welcome.player) this.link.url.searchParams.set("player", String(welcome.player));
    this.#lasting.giveAgain((request) => this.link.send(request));
  }

  #beginStream(welcome: Welcome): void {
    if (welcome.epoch !== this.welcome?.epoch) this.#lasting.passTo(Infinity);
    [this.welcome, this.#nextWelcome, this.#totalsSince] = [welcome, undefined, welcome.totals_since];
    [this.#askedTick, this.#steppedTick] = [-1, welcome.tick];
    this.mailbox.linesAge = !welcome.stepped;
  }

  #wake(): void {
    for (const look of this.#waiters) look();
  }
}

const textOf = ({ tick_hz, actions, axes, flags, contexts }: Table) => JSON.stringify([tick_hz, actions, axes, flags, contexts]);
