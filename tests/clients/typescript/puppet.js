// Runs each line of standard input as the body of an async function, and prints its result.

import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import * as inputd from "inputd";

Object.assign(globalThis, inputd, { sleep, lines: [], warnings: [] });

globalThis.join = async (options) => {
  globalThis.pad = await inputd.connect({ timeoutMs: 120_000, onWarning: (text) => warnings.push(text), ...options });
  pad.onLine((line) => lines.push([line.action, line.edge ?? line.event, line.reason, line.synthetic && "(synthetic)"].filter(Boolean).join(" ")));
};

globalThis.until = async (holds) => {
  for (const deadlineMs = performance.now() + 120_000; pad.poll(), !holds(); await pad.wait(20)) {
    if (performance.now() > deadlineMs) throw new Error(`${holds} never held: ${lines}`);
  }
};

const AsyncFunction = (async () => {}).constructor;
for await (const line of createInterface({ input: process.stdin })) {
  const outcome = await AsyncFunction(JSON.parse(line))().then((result) => ({ result }), (error) => ({ thrown: String(error) }));
  console.log(JSON.stringify(outcome));
}
process.exit();
