// The TypeScript client's driver, with a bridge of its own. tests/conformance/README.md gives the contract.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "inputd";

// It ends with its standard input, and so also if this process is killed.
const BRIDGE = `
import os, signal, threading
from inputd.cli import main
threading.Thread(target=lambda: (os.read(0, 1), os.kill(os.getpid(), signal.SIGTERM)), daemon=True).start()
main()`;

const [python, address, role, player, timeoutMs, givenKey] = process.argv.slice(2);
const key = givenKey ?? process.env.INPUTD_KEY;
const say = (fields) => console.log(JSON.stringify(fields));
const pairs = (words) => words.flatMap((word, at) => (at % 2 ? [] : [[word, words[at + 1]]]));
const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

function readConfig(path) {
  try {
    return path ? { config: readFileSync(path), configName: path } : {};
  } catch (error) {
    throw Object.assign(error, { reason: "config" }); // the game reads the file, not the library
  }
}

async function obey(pad, instructions) {
  const printed = [];
  const totals = new Map(pad.table.axes.filter(({ motion }) => motion).map(({ name }) => [name, [0, 0]]));
  pad.onLine((line) => (printed.push(JSON.stringify(line)), say(line)));
  const addDeltas = () => totals.forEach((total, name) => pad.delta(name).forEach((part, at) => (total[at] += part)));
  const runFrame = async () => {
    await (role === "sync" ? sleep(16) : pad.wait(50));
    pad.poll();
    addDeltas();
  };
  for (const instruction of instructions) {
    const [verb, ...words] = instruction.split(" ");
    if (verb === "step") await pad.step(+words[0]).then(addDeltas);
    else if (verb === "frames") for (let left = +words[0]; left > 0; left--) await runFrame();
    else if (verb === "until") while (printed.filter((line) => line.includes(`"${words[0]}"`)).length < +words[1]) await runFrame();
    else if (verb === "total") say({ total: words[0], value: totals.get(words[0]) });
    else call(pad, verb, words);
  }
}

function call(pad, verb, words) {
  try {
    const answer = ask(pad, verb, words[0]);
    if (answer) say(answer);
    else if (words.at(-2) === "at") command(pad, verb, words.slice(0, -2), { atTick: +words.at(-1) });
    else command(pad, verb, words, {});
  } catch (error) {
    if (!error.message.includes("the feature `game`")) throw error;
    say({ lacks: "game" });
  }
}

function ask(pad, verb, name) {
  switch (verb) {
    case "state":
      return {
        state: name,
        active: pad.isActive(name),
        charging: pad.isCharging(name),
        just_triggered: pad.justTriggered(name),
        just_ended: pad.justEnded(name),
        charge: pad.charge(name),
        strength: pad.strength(name),
      };
    case "axis":
      return { state: name, value: pad.axis2(name) };
    case "family":
    case "listening":
      return { [verb]: pad[verb]() };
    case "caption":
      return { caption: name, prompt: pad.prompt(name), bindings: pad.bindings(name) };
    case "tuning": {
      const { scale, invertX, invertY, deadzone } = pad.tuning(name);
      return { tuning: name, scale, invert_x: invertX, invert_y: invertY, deadzone };
    }
    case "delta":
      return { delta: name, value: pad.delta(name) };
    case "save_bindings":
      return { saved: pad.saveBindings() };
  }
}

function command(pad, verb, words, at) {
  const [name = null, ...rest] = words;
  switch (verb) {
    case "flag":
      return pad.flag(name, rest[0] === "on", at);
    case "capture":
      return pad.capture(name === "on", at);
    case "rebind":
      return pad.rebind(name, rest.length ? rest : null, at);
    case "listen": {
      const cancel = rest.includes("cancel") ? rest.slice(rest.indexOf("cancel") + 1) : [];
      return pad.listen(name, { keep: rest.includes("keep"), swap: rest.includes("swap"), cancel, ...at });
    }
    case "tune":
      return pad.tune(name, { ...Object.fromEntries(pairs(rest).map(([what, value]) => [camel(what), what.startsWith("invert") ? value === "on" : +value])), ...at });
    case "input":
      return pad.input(Object.fromEntries(pairs(words).map(([control, value]) => [control, +value])));
    case "key_labels":
      return pad.keyLabels(Object.fromEntries(pairs(words)));
    case "load_bindings":
      return pad.loadBindings(readFileSync(name, "utf8"), at);
    case "rumble":
      return pad.rumble(+words[0], +words[1], words[2] / 1000, at);
    default:
      return pad[camel(verb)](...words.map((word) => (Number.isNaN(+word) ? word : +word)), at);
  }
}

const bridge = spawn(python, ["-c", BRIDGE, "bridge", "web", address, "--listen", "127.0.0.1:0", "--allow-config"], {
  env: { ...process.env, INPUTD_KEY: key ?? "" },
  stdio: ["pipe", "pipe", "inherit"],
});
const [listening] = await once(bridge.stdout, "data");
const watch = role === "watch";
const pad = await (async () =>
  connect({
    url: `ws://${String(listening).split(" ")[2].trim()}`,
    player: +player || (watch ? undefined : "any"),
    watch,
    key,
    timeoutMs: +timeoutMs,
    ...readConfig(process.env.DRIVER_CONFIG),
  }))().catch(({ reason, message }) => {
  say({ refused: reason, message });
  process.exitCode = 1;
});
if (pad) {
  say({ connected: watch && !+player ? 0 : pad.player });
  await obey(pad, readFileSync(0, "utf8").split("\n").filter(Boolean));
  await pad.close();
}
bridge.stdin.end();
