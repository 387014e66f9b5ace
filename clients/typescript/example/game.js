// Shoot the targets. inputd.toml has the buffers, the coyote time, the charge and the cooldown.

import { connect } from "inputd";

const SIZE = 28;
const LEDGES = [[0, 370, 800], [170, 285, 150], [400, 205, 150], [620, 285, 120]]; // left, top, width
const TARGETS = [[700, 356], [60, 271], [740, 191]];

const canvas = document.querySelector("canvas");
const [state, prompts] = ["state", "prompts"].map((id) => document.getElementById(id));
const config = await (await fetch("inputd.toml")).text();
const url = new URLSearchParams(location.search).get("bridge") ?? undefined;
let pad;
while (!pad) pad = await connect({ url, config }).catch(tellAndRest);

function tellAndRest(error) {
  state.textContent = error.message;
  return new Promise((done) => setTimeout(done, 1000));
}

const hero = { x: 80, y: 370, fall: 0, facing: 1, isGrounded: true };
let shots = [];
let hits = 0;
let isPaused = false;

pad.attach(canvas);
if (localStorage.bindings) pad.loadBindings(localStorage.bindings);
pad.onLine((line) => {
  if (line.event === "rebound" && line.heard) localStorage.bindings = pad.saveBindings();
});

function play(seconds) {
  const [right] = pad.axis2("move");
  hero.facing = Math.sign(right) || hero.facing;
  hero.x += (pad.isActive("dash") ? hero.facing * 800 : right * 260) * seconds;
  hero.x = Math.max(SIZE / 2, Math.min(hero.x, canvas.width - SIZE / 2));

  if (pad.justTriggered("jump")) hero.fall = -640;
  hero.fall += (hero.fall < 0 && pad.isActive("jump") ? 1800 : 3200) * seconds; // hold it to go higher
  const y = hero.y + hero.fall * seconds;
  const ledge = LEDGES.find(([left, top, width]) => hero.y <= top && y >= top && Math.abs(hero.x - left - width / 2) < (width + SIZE) / 2);
  [hero.y, hero.fall] = ledge ? [ledge[1], 0] : [y, hero.fall];
  if (hero.isGrounded !== Boolean(ledge)) pad.flag("grounded", (hero.isGrounded = Boolean(ledge)));

  if (pad.justTriggered("shoot")) shots.push({ x: hero.x, y: hero.y - SIZE / 2, way: hero.facing, radius: 4 + pad.charge("shoot") / 5 });
  shots = shots.filter((shot) => {
    const [x, y] = TARGETS[hits % TARGETS.length];
    shot.x += shot.way * 600 * seconds;
    if (Math.hypot(shot.x - x, shot.y - y) > shot.radius + SIZE / 2) return shot.x > 0 && shot.x < canvas.width;
    hits++;
    pad.rumble(0.4, 1, 0.12);
    return false;
  });
}

function draw() {
  const pen = canvas.getContext("2d");
  const disc = (colour, x, y, radius) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.globalAlpha = isPaused || !pad.connected ? 0.35 : 1;
  pen.fillStyle = "#46516b";
  for (const [left, top, width] of LEDGES) pen.fillRect(left, top, width, top > 360 ? 30 : 12);
  for (const [colour, radius] of [["#ff6577", 14], ["#ffffff", 9], ["#ff6577", 4]]) disc(colour, ...TARGETS[hits % TARGETS.length], radius);
  pen.fillStyle = pad.isActive("dash") ? "#7aa7ff" : "#2fbf8f";
  pen.fillRect(hero.x - SIZE / 2, hero.y - SIZE, SIZE, SIZE);
  disc("#12151c", hero.x + hero.facing * 6, hero.y - 19, 3);
  if (pad.isCharging("shoot")) disc("#e8c838", hero.x + hero.facing * SIZE, hero.y - SIZE / 2, 4 + pad.charge("shoot") / 5);
  for (const { x, y, radius } of shots) disc("#e8c838", x, y, radius);
}

function tell() {
  const words = !pad.connected ? "Reconnecting" : pad.listening() ? "Press the new control for jump" : isPaused ? "Paused" : `Hits: ${hits}`;
  if (state.textContent !== words) state.textContent = words;
  // These follow the device that was used last, the keyboard's layout, and any rebinding.
  const hints = Object.entries({ move: "move", jump: "jump", dash: "dash", shoot: "hold to charge", pause: "pause", remap: "rebind jump" });
  hints.forEach(([name, what], at) => {
    const hint = prompts.children[at] ?? prompts.appendChild(document.createElement("span"));
    const key = pad.prompt(name);
    if (hint.textContent !== `${key} ${what}`) hint.replaceChildren(Object.assign(document.createElement("kbd"), { textContent: key }), ` ${what}`);
  });
}

let lastMs = performance.now();
requestAnimationFrame(function frame(nowMs) {
  pad.poll();
  if (pad.justTriggered("pause")) pad.timeScale((isPaused = !isPaused) ? 0 : 1);
  if (pad.justTriggered("remap")) pad.listen("jump", { keep: true, swap: true, cancel: ["key_escape", "start"] });
  if (!isPaused) play(Math.max(0, Math.min(nowMs - lastMs, 40)) / 1000);
  lastMs = nowMs;
  draw();
  tell();
  requestAnimationFrame(frame);
});
