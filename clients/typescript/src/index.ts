export { Client, connect } from "./client.js";
export { ConnectError } from "./errors.js";
export type { Callbacks, Progress } from "./callbacks.js";
export type { At, Binding, ListenOptions } from "./client.js";
export type { Options } from "./link.js";
export type { ActionInfo, AxisChange, AxisInfo, AxisValue, Edge, EdgeKind, Line, Notice, Table, Tuning } from "./lines.js";
