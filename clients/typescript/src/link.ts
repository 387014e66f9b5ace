// The socket: being let in, noticing silence, and dialling again for as long as it takes.

import { ConnectError } from "./errors.js";
import type { Frame, Greeting, Request } from "./frames.js";
import { answerTo } from "./hmac.js";
import { FROZEN_MS } from "./mailbox.js";

const LOOK_EVERY_MS = 50;
const SILENCE_MS = 500;
const MAX_SILENCE_MS = 5000;
const MAX_ATTEMPT_MS = 15_000;
const REDIAL_MS = 250;
const REDIAL_REJECTED_MS = 1000;
const MAX_CLOSE_MS = 1000;
const MAX_CONFIG_BYTES = 1024 * 1024 - 1024;
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;

export interface Options {
  /** The bridge's socket. The default is `ws://127.0.0.1:7478/ws`. */
  readonly url?: string;
  /** The player to own, 1 by default. To watch, the default is every player. */
  readonly player?: number | "any";
  readonly watch?: boolean;
  /** The text that `inputd keygen` prints. It never travels. */
  readonly key?: string;
  /** The game's own config: a file's text or bytes. The bridge needs `--allow-config`. */
  readonly config?: string | Uint8Array;
  /** What errors call that file. */
  readonly configName?: string;
  /** How long to keep trying at first. The default is 5,000. */
  readonly timeoutMs?: number;
  /** Told of what the daemon refused or skipped. The default is `console.warn`. */
  readonly onWarning?: (text: string) => void;
  /** For a Node that has no `WebSocket` of its own: the class of the package `ws`, say. */
  readonly WebSocket?: new (url: string) => unknown;
}

export interface Listener {
  /** Whether a freeze would leave old presses in the socket. */
  readonly linesAge: boolean;
  onFrame(frame: Exclude<Frame, Greeting>): void;
  onSilence(): void;
  /** The socket is no more. Another is dialled, unless the link is closed. */
  onLoss(rejection?: ConnectError): void;
}

export class Link {
  readonly url: URL;
  /** Whether any socket has opened. */
  hasOpened = false;
  isSilent = false;
  readonly #listener: Listener;
  readonly #Socket: typeof WebSocket;
  readonly #key: string | undefined;
  readonly #config: string | undefined;
  readonly #looking: ReturnType<typeof setInterval>;
  #socket: WebSocket | undefined;
  #stage: "dialled" | "answered" | "let in" = "dialled";
  #frames = 0;
  #dialMs = 0;
  #heardMs = 0;
  #ranMs = performance.now();
  #wasOverdue = false;

  constructor(options: Options, listener: Listener) {
    this.#listener = listener;
    this.#Socket = (options.WebSocket as typeof WebSocket | undefined) ?? globalThis.WebSocket;
    if (!this.#Socket) throw new ConnectError("there is no WebSocket. Use Node 22, or run Node 20 with --experimental-websocket", "setting");
    this.url = readUrl(options);
    this.#key = options.key?.trim() || undefined;
    if (this.#key && !/^[0-9a-f]{64}$/i.test(this.#key)) throw new ConnectError("a key is 64 hexadecimal digits. Make one with `inputd keygen`", "setting");
    if (options.config !== undefined) this.#config = configFrame(options.config, options.configName ?? "inputd.toml");
    this.#dial();
    this.#looking = setInterval(() => this.#look(), LOOK_EVERY_MS);
  }

  get isLetIn(): boolean {
    return this.#socket !== undefined && this.#stage === "let in";
  }

  get place(): string {
    return this.url.host;
  }

  /** Gives the frame's number on this socket, or Infinity if there is none. */
  send(request: Request): number {
    if (this.isLetIn && this.#socket!.bufferedAmount > MAX_UNSENT_BYTES) this.#lose();
    if (!this.isLetIn || this.#socket!.readyState !== this.#Socket.OPEN) return Infinity;
    this.#socket!.send(JSON.stringify(request));
    return ++this.#frames;
  }

  /** What the socket gathered while this code stood still is old presses, so it is dropped whole. */
  checkForFreeze(): void {
    const [beforeMs, nowMs] = [this.#ranMs, (this.#ranMs = performance.now())];
    if (nowMs - beforeMs > FROZEN_MS && this.isLetIn && this.#listener.linesAge) this.#lose(undefined, 0);
  }

  /** The frames before it still arrive. */
  async close(): Promise<void> {
    clearInterval(this.#looking);
    const [socket, wasLetIn] = [this.#socket, this.isLetIn];
    this.#hangUp();
    if (!socket || !wasLetIn) return;
    await new Promise<void>((done) => {
      const timer = setTimeout(done, MAX_CLOSE_MS);
      socket.onclose = () => (clearTimeout(timer), done());
    });
  }

  #dial(): void {
    const socket = (this.#socket = new this.#Socket(this.url.href));
    [this.#stage, this.#frames, this.#heardMs, this.isSilent] = ["dialled", 0, performance.now(), false];
    socket.onopen = () => (this.hasOpened = true);
    socket.onclose = socket.onerror = () => this.#lose();
    socket.onmessage = ({ data }) => {
      this.checkForFreeze();
      if (socket !== this.#socket) return;
      [this.#heardMs, this.isSilent, this.#wasOverdue] = [this.#ranMs, false, false];
      const frame = readFrame(data);
      if (frame) this.#receive(socket, frame);
    };
  }

  #receive(socket: WebSocket, frame: Frame): void {
    const reject = (text: string, reason: string) => this.#lose(new ConnectError(`${this.place}: ${text}`, reason), REDIAL_REJECTED_MS);
    if (frame.event === "rejected") return reject(frame.text, frame.reason);
    if (frame.event === "challenge") {
      if (!this.#key) return reject("the bridge needs a key. Give connect() the daemon's", "key");
      this.#stage = "answered";
      return socket.send(JSON.stringify({ type: "answer", mac: answerTo(frame.nonce, this.#key) }));
    }
    if (this.#key && this.#stage === "dialled") return reject("a key was given, but the bridge has none. Give it the same, or give connect() none", "key");
    if (frame.event === "config_wanted") return socket.send(this.#config ?? "");
    this.#stage = "let in";
    this.#listener.onFrame(frame);
  }

  #look(): void {
    this.checkForFreeze();
    const quietMs = this.#ranMs - this.#heardMs;
    // It takes two looks, so that what waited while this code was held up is read between them.
    const wasOverdue = this.#wasOverdue;
    this.#wasOverdue = quietMs >= SILENCE_MS;
    if (!this.#socket) {
      if (this.#ranMs >= this.#dialMs) this.#dial();
    } else if (wasOverdue && quietMs >= (this.isLetIn ? MAX_SILENCE_MS : MAX_ATTEMPT_MS)) {
      this.#lose();
    } else if (wasOverdue && this.isLetIn && !this.isSilent) {
      this.isSilent = true;
      this.#listener.onSilence();
    }
  }

  #lose(rejection?: ConnectError, restMs = REDIAL_MS): void {
    this.#hangUp();
    this.#dialMs = performance.now() + restMs;
    this.#listener.onLoss(rejection);
  }

  #hangUp(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    // To the package `ws`, an error with no handler is fatal.
    if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null, onerror: () => {} }).close();
  }
}

function readUrl({ url = "ws://127.0.0.1:7478/ws", player, watch, config }: Options): URL {
  if (!/^wss?:\/\/[^#]+$/.test(url) || !canParse(url)) throw new ConnectError(`${JSON.stringify(url)} is no bridge's address. Write it like ws://127.0.0.1:7478/ws`, "setting");
  const parsed = new URL(url);
  if (parsed.pathname === "/") parsed.pathname = "/ws";
  const query = { player, watch: watch ? 1 : undefined, config: config === undefined ? undefined : 1, with: "session,legend" };
  for (const [name, value] of Object.entries(query)) if (value !== undefined) parsed.searchParams.set(name, String(value));
  return parsed;
}

function canParse(url: string): boolean {
  try {
    return Boolean(new URL(url));
  } catch {
    return false;
  }
}

function configFrame(config: string | Uint8Array, name: string): string {
  const bytes = typeof config === "string" ? new TextEncoder().encode(config) : config;
  if (bytes.length > MAX_CONFIG_BYTES) throw new ConnectError(`${name}: is larger than the limit of ${MAX_CONFIG_BYTES.toLocaleString("en")} bytes`, "config");
  return JSON.stringify({ type: "config", name, data: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) });
}

/** Whatever else answers at that address is skipped. */
function readFrame(data: unknown): Frame | undefined {
  try {
    const frame = JSON.parse(data as string);
    return [frame.event, frame.edge, frame.axis].some((each) => typeof each === "string") ? frame : undefined;
  } catch {
    return undefined;
  }
}
