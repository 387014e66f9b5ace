// Draws the data of timeline.py. Times are in seconds. Names go into the page only as text.
"use strict";

const GUTTER = 130; // pixels, for the names of the lanes
const AXIS_HEIGHT = 22;
const PLAYER_HEIGHT = 24;
const LANE_HEIGHT = 38;
const OVERVIEW_HEIGHT = 26;
const FIRST_SPAN = 12;
const SHORTEST_SPAN = 0.05;
const MOST_MISS_ROWS = 200;
const GRID_STEPS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 300, 600, 3600, 21600, 86400];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const timeOf = (tick) => (tick === null ? null : tick / data.tickHz);

// ---- The data

function readPress(lane, [pressedUs, ready, first, trigger, last, cool, reason, saved]) {
  const [ending, reasonName, why] = data.reasons[reason];
  return {
    lane, ending, reasonName, why,
    missed: ending === "missed",
    pressed: pressedUs / 1e6,
    ready: timeOf(ready),
    began: timeOf(first),
    triggered: timeOf(trigger),
    ended: timeOf(last),
    cooled: timeOf(cool),
    savedAt: timeOf(saved),
  };
}

function layOutLanes() {
  const players = [];
  let y = AXIS_HEIGHT;
  const lanes = data.lanes.map(({ player, action, presses }) => {
    if (players.at(-1)?.number !== player) {
      players.push({ number: player, top: y });
      y += PLAYER_HEIGHT;
    }
    const lane = { player, action: data.actions[action], top: y };
    lane.presses = presses.map((row) => readPress(lane, row));
    // Presses are in order of their start, so what is in sight is found by how far they reach.
    let reach = 0;
    for (const press of lane.presses) press.reach = reach = Math.max(reach, press.cooled);
    players.at(-1).bottom = y += LANE_HEIGHT;
    return lane;
  });
  return { lanes, players, height: y };
}

const { lanes, players, height } = layOutLanes();
const presses = lanes.flatMap((lane) => lane.presses);
const misses = presses.filter((press) => press.missed).sort((a, b) => a.pressed - b.pressed);
const length = Math.max(1, ...lanes.map((lane) => lane.presses.at(-1).reach)) * 1.02;
const sight = { start: 0, span: Math.min(length, FIRST_SPAN), chosen: null };

/** The index of the first item that passes a test which all later ones pass too. */
function firstWhere(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function pressesWithin(lane, from, until) {
  const first = firstWhere(lane.presses, (press) => press.reach >= from);
  return lane.presses.slice(first, firstWhere(lane.presses, (press) => press.pressed > until));
}

// ---- Words

const lasting = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${+time.toFixed(2)} s`);
// Rounded down, since a config rounds up: written there, it gives the same ticks.
const asBuffer = (ticks) => `${Math.floor((ticks * 1000) / data.tickHz)} ms`;
const inTicks = (ticks) => `${asBuffer(ticks)} (${ticks}t)`;
const count = (number) => number.toLocaleString("en");
const plural = (number, word) => `${count(number)} ${word}${number === 1 ? "" : "es"}`;
const wasBuffered = (press) => press.ready < press.began;

function moment(time, decimals = 3) {
  const rounded = +time.toFixed(decimals);
  if (length < 60) return `${rounded.toFixed(decimals)} s`;
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${seconds}`;
}

function story(press) {
  const { player, action } = press.lane;
  const parts = [`Player ${player} pressed ${action.name} at ${moment(press.pressed)}`];
  if (press.missed) {
    parts.push(`missed: ${press.why}`);
    if (press.savedAt !== null) parts.push(`a buffer of ${inTicks(action.rescue.buffer)} saves it`);
    return parts.join(" · ");
  }
  const chargedUntil = press.triggered ?? press.ended;
  if (wasBuffered(press)) parts.push(`buffered for ${lasting(press.began - press.ready)}`);
  if (chargedUntil > press.began) parts.push(`charged for ${lasting(chargedUntil - press.began)}`);
  if (press.triggered !== null) parts.push(`active for ${lasting(press.ended - press.triggered)}`);
  if (press.why) parts.push(`${press.ending}: ${press.why}`);
  return parts.join(" · ");
}

function advice({ missed, rescue }) {
  if (!missed) return "";
  if (!rescue) return `none up to ${lasting(timeOf(data.longestBuffer))}`;
  const cost = rescue.lost ? `, at the cost of ${plural(rescue.lost, "other press")}` : "";
  return `${inTicks(rescue.buffer)} saves ${count(rescue.saved)} of ${count(missed)}${cost}`;
}

// ---- Tables

function addRow(body, cells) {
  const row = body.insertRow();
  const headings = body.parentElement.tHead.rows[0].cells;
  cells.forEach((text, at) => {
    Object.assign(row.insertCell(), { textContent: text, className: headings[at].className });
  });
  return row;
}

function fillSummary() {
  document.title = `${data.title} · inputd timeline`;
  byId("title").textContent = data.title;
  byId("facts").textContent = [
    moment(length / 1.02, length < 60 ? 1 : 0), `${data.tickHz} Hz`,
    plural(presses.length, "press"), plural(misses.length, "miss"),
  ].join(" · ");
  for (const action of data.actions) {
    addRow(byId("actions"), [
      action.name,
      action.buffers.map(asBuffer).join(", "),
      ...[action.presses, action.buffered, action.missed].map(count),
      action.reasons.map(([reason, times]) => `${reason} ×${count(times)}`).join(", "),
      advice(action),
    ]);
  }
  byId("previous").disabled = byId("next").disabled = !misses.length;
}

let firstMissShown = null;

function fillMisses() {
  const isLong = misses.length > MOST_MISS_ROWS;
  const first = isLong ? firstWhere(misses, (press) => press.pressed >= sight.start) : 0;
  if (first === firstMissShown) return;
  firstMissShown = first;
  const shown = misses.slice(first, first + MOST_MISS_ROWS);
  byId("shown").textContent = isLong
    ? `${shown.length} of ${count(misses.length)}, from ${moment(sight.start)}`
    : count(misses.length);
  byId("misses").replaceChildren();
  for (const press of shown) {
    const saved = press.savedAt === null ? "" : `triggers after ${lasting(press.savedAt - press.pressed)}`;
    const { player, action } = press.lane;
    const cells = [moment(press.pressed), player, action.name, press.reasonName, press.why, saved];
    addRow(byId("misses"), cells).onclick = () => {
      goTo(press);
      byId("lanes").scrollIntoView({ block: "nearest" });
    };
  }
}

// ---- Drawing

/** A cleared canvas at the screen's resolution, with the page's colours. */
function penFor(canvas, cssHeight) {
  canvas.style.height = `${cssHeight}px`;
  const width = canvas.clientWidth;
  // Browsers refuse a canvas much taller than this.
  const scale = Math.min(devicePixelRatio, 16000 / cssHeight);
  [canvas.width, canvas.height] = [width * scale, cssHeight * scale];
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  context.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  const font = (size) => `${size} ${style.fontFamily}`;
  const colours = {};
  const use = (name) => (context.fillStyle = colours[name] ??= style.getPropertyValue(`--${name}`));
  return {
    context, width, font, use,
    box(colour, left, right, top, boxHeight) {
      use(colour);
      context.fillRect(left, top, Math.max(1, right - left), boxHeight);
    },
    /** Returns where the text ends. */
    text(colour, words, x, y, size = "12px", maxWidth = undefined) {
      use(colour);
      context.font = font(size);
      context.fillText(words, x, y, maxWidth);
      return x + context.measureText(words).width;
    },
  };
}

function countByColumn(items, x) {
  const counts = new Map();
  for (const { pressed } of items) {
    const left = Math.floor(x(pressed) / 2) * 2;
    counts.set(left, (counts.get(left) ?? 0) + 1);
  }
  return counts;
}

let overview = null; // counted once for each width

function drawOverview() {
  const pen = penFor(byId("overview"), OVERVIEW_HEIGHT);
  const x = (time) => GUTTER + (time / length) * (pen.width - GUTTER);
  pen.text("faint", "Whole run", 0, OVERVIEW_HEIGHT / 2);
  pen.box("page", GUTTER, pen.width, 0, OVERVIEW_HEIGHT);
  if (overview?.width !== pen.width) {
    overview = { width: pen.width, all: countByColumn(presses, x), missed: countByColumn(misses, x) };
  }
  const tallest = Math.max(...overview.all.values());
  for (const [colour, counts] of [["cooldown", overview.all], ["missed", overview.missed]]) {
    for (const [left, number] of counts) {
      const rise = Math.max(2, (number / tallest) * (OVERVIEW_HEIGHT - 6));
      pen.box(colour, left, left + 2, OVERVIEW_HEIGHT - rise, rise);
    }
  }
  const [left, right] = [x(sight.start), x(sight.start + sight.span)];
  pen.context.strokeStyle = pen.use("ink");
  pen.context.strokeRect(left + 0.5, 0.5, Math.max(2, right - left - 1), OVERVIEW_HEIGHT - 1);
}

function drawLanes() {
  const pen = penFor(byId("lanes"), height);
  const perSecond = (pen.width - GUTTER) / sight.span;
  const x = (time) => GUTTER + (time - sight.start) * perSecond;
  for (const { number, top } of players) {
    pen.box("rule", 0, pen.width, top, 1);
    pen.text("ink", `Player ${number}`, 0, top + PLAYER_HEIGHT / 2 + 2, "bold 13px");
  }
  for (const lane of lanes) pen.text("ink", lane.action.name, 10, lane.top + 12, "13px", GUTTER - 20);
  pen.context.rect(GUTTER - 1, 0, pen.width, height);
  pen.context.clip();
  drawGrid(pen, x, perSecond);
  drawNotices(pen, x);
  for (const lane of lanes) drawLane(pen, x, lane);
}

function drawGrid(pen, x, perSecond) {
  const step = GRID_STEPS.find((each) => each * perSecond >= 80) ?? sight.span / 8;
  const decimals = Math.max(0, Math.ceil(-Math.log10(step)));
  for (let n = Math.ceil(sight.start / step); n * step < sight.start + sight.span; n++) {
    const left = x(n * step);
    pen.box("rule", left, left, 2, height);
    pen.text("faint", moment(n * step, decimals), left + 5, AXIS_HEIGHT / 2);
  }
}

function drawNotices(pen, x) {
  const first = firstWhere(data.notices, ([tick]) => timeOf(tick) >= sight.start);
  const last = firstWhere(data.notices, ([tick]) => timeOf(tick) > sight.start + sight.span);
  for (const { number, top } of players) {
    let free = 0;
    for (const [tick, player, words] of data.notices.slice(first, last)) {
      const left = x(timeOf(tick));
      if (player && player !== number) continue;
      pen.box("faint", left, left, top + 6, PLAYER_HEIGHT - 10);
      if (left >= free) free = pen.text("faint", words, left + 5, top + 14, "11px") + 4;
    }
  }
}

function drawLane(pen, x, lane) {
  const within = pressesWithin(lane, sight.start, sight.start + sight.span);
  const isCrowded = within.length * 12 > pen.width;
  // Of those that share a pixel one is drawn, so that an hour costs no more than a minute.
  const thinned = (items) =>
    items.filter((press, at) => !at || !isCrowded || x(press.cooled) >> 0 !== x(items[at - 1].cooled) >> 0);
  const begun = thinned(within.filter((press) => !press.missed));
  const { top } = lane;
  const bar = (colour, from, until, y, barHeight) =>
    pen.box(colour, Math.max(x(from), 0), Math.min(x(until), pen.width), top + y, barHeight);

  for (const press of begun) {
    const chargedUntil = press.triggered ?? press.ended;
    if (press.cooled > press.ended) bar("cooldown", press.ended, press.cooled, 9, 6);
    if (chargedUntil > press.began) bar("charging", press.began, chargedUntil, 4, 16);
    if (press.triggered !== null) bar("active", press.triggered, press.ended, 4, 16);
  }
  for (const press of isCrowded ? [] : begun) {
    const isBuffered = wasBuffered(press);
    if (isBuffered) pen.box("card", x(press.began) - 1, x(press.began), top + 4, 16);
    bar("ink", press.pressed, press.ready, isBuffered ? 23 : 12, 1);
    if (isBuffered) bar("buffered", press.ready, press.began, 21, 5);
    pen.box("ink", x(press.pressed) - 1, x(press.pressed) + 1, top + 2, isBuffered ? 24 : 20);
  }
  for (const press of thinned(within.filter((each) => each.missed))) {
    bar("missed", press.pressed, press.ended, 22, 4);
    if (!isCrowded) pen.box("missed", x(press.pressed) - 1, x(press.pressed) + 1, top + 2, 24);
  }
  if (!isCrowded) drawReasons(pen, x, within, top + 33);
  if (sight.chosen?.lane === lane) {
    pen.context.globalAlpha = 0.15;
    pen.box("ink", x(sight.chosen.pressed) - 4, x(sight.chosen.ended) + 4, top, 28);
    pen.context.globalAlpha = 1;
  }
}

/** Misses are labelled first, and other presses where there is room left. */
function drawReasons(pen, x, within, y) {
  const taken = [];
  pen.context.font = pen.font("11px");
  for (const press of [...within].sort((a, b) => b.missed - a.missed)) {
    const left = x(press.pressed) - 1;
    const right = left + pen.context.measureText(press.reasonName).width + 4;
    if (!press.reasonName || taken.some((other) => left < other.right && other.left < right)) continue;
    pen.text(press.missed ? "missed" : "faint", press.reasonName, left, y, "11px");
    taken.push({ left, right });
  }
}

// ---- Moving about

let isFrameWanted = false;

function redraw() {
  if (isFrameWanted) return;
  isFrameWanted = true;
  requestAnimationFrame(() => {
    isFrameWanted = false;
    drawAll();
  });
}

function drawAll() {
  drawOverview();
  drawLanes();
  fillMisses();
}

function look(start, span = sight.span) {
  sight.span = Math.min(Math.max(span, SHORTEST_SPAN), length);
  sight.start = Math.min(Math.max(start, 0), length - sight.span);
  redraw();
}

function zoom(factor, share = 0.5) {
  const span = Math.max(sight.span * factor, SHORTEST_SPAN);
  look(sight.start + (sight.span - span) * share, span);
}

function choose(press) {
  if (press === sight.chosen) return;
  sight.chosen = press;
  byId("detail").textContent = story(press);
  redraw();
}

function goTo(press) {
  const span = Math.min(sight.span, FIRST_SPAN);
  choose(press);
  look(press.pressed - span / 2, span);
}

function stepToMiss(direction) {
  const from = sight.chosen?.pressed;
  const isInSight = from >= sight.start && from <= sight.start + sight.span;
  const next = firstWhere(misses, (press) => press.pressed >= (isInSight ? from : sight.start));
  const at = isInSight && sight.chosen.missed ? misses.indexOf(sight.chosen) + direction : next - (direction < 0);
  if (misses.length) goTo(misses.at(at % misses.length));
}

const plotWidth = () => byId("lanes").clientWidth - GUTTER;
const shareAt = (event) => (event.offsetX - GUTTER) / plotWidth();

function pointAt(event) {
  const lane = lanes.find(({ top }) => event.offsetY >= top && event.offsetY < top + LANE_HEIGHT);
  const time = sight.start + shareAt(event) * sight.span;
  const slack = (4 / plotWidth()) * sight.span;
  const near = lane ? pressesWithin(lane, time - slack, time + slack) : [];
  const press = near.findLast((each) => each.cooled >= time - slack);
  if (press) choose(press);
}

function listen() {
  const commands = {
    previous: ["p", () => stepToMiss(-1)],
    next: ["n", () => stepToMiss(1)],
    out: ["-", () => zoom(2)],
    in: ["+", () => zoom(0.5)],
    all: ["0", () => look(0, length)],
  };
  const keys = new Map(Object.values(commands));
  keys.set("ArrowLeft", () => look(sight.start - sight.span / 4));
  keys.set("ArrowRight", () => look(sight.start + sight.span / 4));
  for (const [id, [, run]] of Object.entries(commands)) byId(id).onclick = run;
  onkeydown = (event) => void (event.ctrlKey || event.metaKey || event.altKey || keys.get(event.key)?.());
  onresize = matchMedia("(prefers-color-scheme: dark)").onchange = redraw;

  byId("overview").onpointerdown = byId("overview").onpointermove = (event) => {
    if (event.buttons) look(shareAt(event) * length - sight.span / 2);
  };
  let grabbed = 0;
  byId("lanes").onpointerdown = (event) => {
    event.target.setPointerCapture(event.pointerId);
    grabbed = sight.start + shareAt(event) * sight.span;
    pointAt(event);
  };
  byId("lanes").onpointermove = (event) => {
    if (event.buttons) look(grabbed - shareAt(event) * sight.span);
    else pointAt(event);
  };
  byId("lanes").onwheel = (event) => {
    if (event.ctrlKey || event.metaKey) zoom(Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100))), shareAt(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) look(sight.start + (event.deltaX / plotWidth()) * sight.span);
    else return; // the page scrolls
    event.preventDefault();
  };
}

fillSummary();
listen();
// A recording often begins with a long wait for the first press.
const firstPressed = Math.min(length, ...lanes.map((lane) => lane.presses[0].pressed));
sight.start = Math.max(0, Math.min(firstPressed - 1, length - sight.span));
drawAll();
