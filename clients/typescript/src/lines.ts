// What a game is given: the objects of `inputd watch --json`, as they are.

export type AxisValue = number | readonly [x: number, y: number];
export type EdgeKind = "begin" | "trigger" | "end" | "interrupt" | "cancel" | "missed";

export interface Stamp {
  readonly tick: number;
  readonly time_ns: number;
  readonly player: number;
}

/** A step in the life of an action, or a stroke that never began one. */
export interface Edge extends Stamp {
  readonly event?: undefined;
  readonly action: string;
  readonly edge: EdgeKind;
  /** Numbers the player's activations from 1. A miss has none. */
  readonly id?: number;
  readonly input_ns?: number;
  readonly control?: string;
  readonly charge?: number;
  readonly fraction?: number;
  readonly strength?: number;
  /** Of a trigger: every axis on that tick. */
  readonly axes?: Readonly<Record<string, AxisValue>>;
  readonly reason?: string;
  readonly by?: string;
  /** No press is behind it: it opens or closes an action around a gap. */
  readonly synthetic?: boolean;
}

export interface AxisChange extends Stamp {
  readonly event?: undefined;
  readonly edge?: undefined;
  readonly axis: string;
  readonly value: AxisValue;
  readonly input_ns: number;
}

export interface ActionInfo {
  readonly name: string;
  readonly cooldown_ticks: number;
  readonly ready_charge_ticks: number;
  readonly max_charge_ticks?: number;
  readonly cooldown_group?: string;
  readonly unscaled?: boolean;
}

export interface AxisInfo {
  readonly name: string;
  readonly dimensions: 1 | 2;
  readonly motion?: boolean;
}

export interface Table {
  readonly tick_hz: number;
  readonly actions: readonly ActionInfo[];
  readonly axes: readonly AxisInfo[];
  readonly flags: readonly string[];
  readonly contexts: readonly string[];
}

export type Pair = readonly [x: number, y: number];

/** A later daemon may add events. */
export type Notice = Readonly<{ edge?: undefined } & (
  | (Stamp & { event: "plug" | "unplug"; name: string })
  | (Stamp & { event: "paused"; ticks: number })
  | (Stamp & { event: "rebound"; action: string; bind: readonly string[]; conflicts?: readonly string[]; of_axis?: boolean; heard?: boolean })
  | (Stamp & { event: "listen_cancelled"; action: string; of_axis?: boolean })
  | (Stamp & { event: "motion"; name: string; delta: Pair; total: Pair; input_ns: number; synthetic?: boolean })
  | (Stamp & { event: "device"; family: string })
  | (Stamp & { event: "time_scale"; scale: number })
  | (Stamp & { event: "rumble"; low: number; high: number; duration_ms: number })
  | (Stamp & { event: "warning"; text: string })
  | (Table & { event: "table"; tick: number; time_ns: number })
  | { event: "gap"; reason: string }
  | { event: "goodbye" }
)>;

export type Line = Edge | AxisChange | Notice;
export type NoticeOf<Event extends Notice["event"]> = Notice & { event: Event };

/** How an axis responds, for one player. */
export interface Tuning {
  readonly scale: number;
  readonly invertX: boolean;
  readonly invertY: boolean;
  readonly deadzone: number;
}
