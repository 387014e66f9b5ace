// The rest of what travels on the socket. docs/web.md describes it.

import type { Line } from "./lines.js";

export interface Request {
  readonly type: string;
  readonly at_tick?: number | undefined;
  readonly [field: string]: unknown;
}

export interface Welcome {
  readonly event: "welcome";
  readonly epoch: string;
  readonly player?: number;
  readonly stepped: boolean;
  readonly tick: number;
  readonly features: readonly string[];
  readonly totals_since: Readonly<Record<string, number>>;
}

export interface Caption {
  readonly prompt: string;
  readonly bindings: readonly string[];
}

export interface Legend {
  readonly family?: string;
  readonly actions?: Readonly<Record<string, Caption>>;
  readonly axes?: Readonly<Record<string, Caption>>;
  readonly tunings?: Readonly<Record<string, { scale: number; invert_x: boolean; invert_y: boolean; deadzone: number }>>;
  readonly passed?: readonly string[];
  readonly saved?: string;
}

/** What the library keeps for itself, once it has been let in. */
export type Word =
  | Welcome
  | (Legend & { event: "legend"; players: readonly number[] })
  | { event: "clock"; time_ns: number; running: boolean; connected: boolean }
  | { event: "settled"; frames: number; commands: readonly Request[] }
  | { event: "stepped"; tick: number }
  | { event: "refused"; text: string }
  | { event: "ready" }
  | { event: "step_lost" };

export type Greeting =
  | { event: "challenge"; nonce: string }
  | { event: "config_wanted" }
  | { event: "rejected"; reason: string; text: string };

export type Frame = Line | Word | Greeting;

/** An action may well be called `constructor`. */
export function lookUp<Value>(record: Readonly<Record<string, Value>> | undefined, name: string): Value | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
