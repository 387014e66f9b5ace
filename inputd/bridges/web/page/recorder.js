// Makes a run, as the timeline's run.js describes one, of the frames of a socket that watches.
//
// A watcher is told of edges, not of buttons. So a press is known by its edges' `control` and
// `input_ns`, from the moment that it begins an action or is missed.

const MAX_KEPT_S = 120;
const MAX_KEPT_PRESSES = 3000;
const SHOWN_S = 4; // at first
const KINDS = ["player", "axis", "flag", "action", "control"]; // from the top

// The misses of presses that were not meant for the action, and so were not lost to it.
const NOT_LOST = ["after", "consumed"];

const NOTICES = {
  plug: (line) => `${line.name} plugged in`,
  unplug: (line) => `${line.name} unplugged`,
  paused: (line) => (line.ticks ? `paused for ${line.ticks}t` : "pause ended"),
  rebound: (line) => `${line.action} is now bound to ${line.bind.join(", ") || "nothing"}`,
  time_scale: (line) => `time runs at ${line.scale}`,
  warning: (line) => `warning: ${line.text}`,
};

class Recorder {
  table = null;
  epoch = null;
  nextId = 0;

  constructor({ title, reasons }) {
    this.title = title;
    this.reasons = new Map(Object.entries(reasons));
    this.clear();
  }

  clear() {
    this.lanes = new Map(); // by player, kind and name
    this.presses = new Map(); // by player, control and time
    this.open = new Map(); // by player and action: { bar, attempt }
    this.clock = null;
    this.firstTick = null;
    this.lastTick = 0;
    this.isChanged = true;
  }

  /** The daemon's tick now, with its fraction, so that the plot glides. */
  now() {
    const { clock, table } = this;
    const passedMs = clock?.running ? Math.min(performance.now() - clock.heardMs, 500) : 0;
    const tick = clock ? (clock.time_ns / 1e9 + passedMs / 1e3) * table.tick_hz : 0;
    return (this.lastTick = Math.max(this.lastTick, tick));
  }

  take(frame) {
    if (frame.event === "clock") return (this.clock = { ...frame, heardMs: performance.now() });
    if (frame.event === "welcome") return this.takeWelcome(frame);
    this.isChanged = true;
    if (frame.event === "table") return this.takeTable(frame);
    this.lastTick = Math.max(this.lastTick, frame.tick ?? 0);
    if (frame.edge) this.takeEdge(frame);
    else if (frame.axis) this.setAxis(this.lane(frame.player, "axis", frame.axis), frame.tick, [frame.value].flat());
    else if (frame.event === "flags") this.takeFlags(frame);
    else if (frame.event === "gap" || frame.event === "goodbye") this.interrupt(frame.reason && `gap (${frame.reason})`);
    else if (Object.hasOwn(NOTICES, frame.event)) this.note(frame.player, frame.tick, NOTICES[frame.event](frame));
  }

  takeWelcome({ epoch, tick }) {
    if (this.epoch !== null && epoch !== this.epoch) this.clear(); // its ticks start again
    this.epoch = epoch;
    this.firstTick ??= Math.max(tick, 0);
  }

  takeTable(table) {
    const isReload = this.table !== null && JSON.stringify({ ...this.table, tick: 0, time_ns: 0 }) !== JSON.stringify({ ...table, tick: 0, time_ns: 0 });
    this.table = table;
    for (const lane of this.lanes.values()) {
      if (isReload && lane.kind === "player") this.note(lane.player, table.tick, "config reloaded");
      if (lane.kind === "flag" && !table.flags.includes(lane.name)) this.endSpell(lane, table.tick);
    }
  }

  /** All reads neutral until a snapshot says otherwise. */
  interrupt(words = "the daemon said goodbye") {
    const tick = Math.floor(this.now());
    for (const { bar } of this.open.values()) bar[1] = Math.max(tick, bar[0]);
    this.open.clear();
    for (const lane of this.lanes.values()) {
      if (lane.kind === "player") this.note(lane.player, tick, words);
      const lean = lane.points.at(-1)?.slice(1); // only an axis has points
      if (lean?.some(Boolean)) this.setAxis(lane, tick, lean.fill(0));
      if (lane.kind === "flag") this.endSpell(lane, tick);
    }
    this.isChanged = true;
  }

  lane(player, kind, name = "") {
    const key = JSON.stringify([player, kind, name]);
    if (!this.lanes.has(key)) {
      if (kind !== "player") this.lane(player, "player");
      this.lanes.set(key, { player, kind, name, bars: [], points: [] });
    }
    return this.lanes.get(key);
  }

  addBar(lane, from, until, style, label = "", press = null) {
    const bar = [Math.min(from, until), until, style, label, press ? [press.id] : []];
    lane.bars.splice(firstWhere(lane.bars, (each) => each[0] > bar[0]), 0, bar);
    press?.lanes.add(lane);
    return bar;
  }

  note(player, tick, words) {
    const lane = this.lane(player, "player");
    if (!lane.bars.some((bar) => bar[0] === tick && bar[3] === words)) this.addBar(lane, tick, tick, "notice", words);
  }

  setAxis({ points }, tick, value) {
    points.push([Math.max(tick, points.at(-1)?.[0] ?? 0), ...value]);
  }

  takeFlags({ player, tick, on }) {
    for (const name of this.table.flags) {
      const [lane, state] = [this.lane(player, "flag", name), on.includes(name) ? "on" : "off"];
      if (lane.bars.at(-1)?.[1] === Infinity && lane.bars.at(-1)[2] === state) continue;
      this.endSpell(lane, tick);
      this.addBar(lane, Math.max(tick, lane.bars.at(-1)?.[1] ?? 0), Infinity, state, state);
    }
  }

  endSpell({ bars }, tick) {
    if (bars.at(-1)?.[1] === Infinity) bars.at(-1)[1] = Math.max(tick, bars.at(-1)[0]);
  }

  // ---- Edges

  takeEdge(edge) {
    const lane = this.lane(edge.player, "action", edge.action);
    const key = JSON.stringify([edge.player, edge.action]);
    const { bar, attempt = this.attemptOf(edge) } = (edge.edge !== "missed" && this.open.get(key)) || {};
    const { press } = attempt;
    if (bar) bar[1] = Math.max(edge.tick, bar[0]);
    if (edge.edge === "missed") {
      attempt.last = edge;
      attempt.bar = this.addBar(lane, press?.tick ?? edge.tick, edge.tick, "missed", labelOf(edge), press);
      if (edge.by) press?.lanes.add(this.lane(edge.player, "action", edge.by));
    } else if (edge.edge === "begin" || edge.edge === "trigger") {
      if (edge.edge === "trigger") attempt.trigger = edge;
      if (bar && bar[0] === bar[1]) lane.bars.splice(lane.bars.lastIndexOf(bar), 1);
      if (edge.edge === "begin" && attempt.waited) this.addBar(lane, press.tick, edge.tick, "buffered", "", press);
      this.open.set(key, { attempt, bar: this.addBar(lane, edge.tick, Infinity, attempt.trigger ? "active" : "charging", "", press) });
    } else {
      attempt.last = edge;
      this.open.delete(key);
      const cooldown = this.table.actions.find(({ name }) => name === edge.action)?.cooldown_ticks;
      if (attempt.trigger && cooldown && !edge.synthetic) this.addBar(lane, edge.tick, edge.tick + cooldown, "cooldown", "", press);
      if (!attempt.trigger) attempt.bar = this.addBar(lane, edge.tick, edge.tick, "missed", labelOf(edge), press);
    }
    if (press) this.retell(press);
  }

  /** One stroke's try at one action. A snapshot's edges are of a press that was not seen. */
  attemptOf(edge) {
    const press = edge.input_ns === undefined || edge.synthetic ? null : this.pressOf(edge);
    const isAgain = press?.attempts.some(({ action, trigger }) => trigger && action === edge.action);
    const attempt = { action: edge.action, press, waited: press && !isAgain && edge.edge === "begin" ? edge.tick - press.tick : 0 };
    if (press && !isAgain) press.attempts.push(attempt);
    return attempt;
  }

  pressOf({ player, control = "a control", input_ns, tick }) {
    const key = JSON.stringify([player, control, input_ns]);
    if (!this.presses.has(key)) {
      const { tick_hz } = this.table; // whole seconds are taken out, so that a nanosecond still counts
      const pressedTick = Math.min(Math.trunc(input_ns / 1e9) * tick_hz + Math.ceil(((input_ns % 1e9) * tick_hz) / 1e9), tick);
      const press = { id: this.nextId++, tick: Math.max(pressedTick, 0), player, control, attempts: [], lanes: new Set() };
      press.mark = this.addBar(this.lane(player, "control", control), press.tick, press.tick + 1, "worked", "", press);
      this.presses.set(key, press);
    }
    return this.presses.get(key);
  }

  retell(press) {
    const fired = press.attempts.filter(({ trigger }) => trigger);
    const going = press.attempts.filter(({ trigger, last }) => trigger || !last);
    const failed = press.attempts.filter((attempt) => !going.includes(attempt));
    press.mark[2] = press.fate = going.length ? "worked" : "nothing";
    press.outcome = (fired.length ? fired : going).map(({ action }) => action).join(", ") || "did nothing";
    press.story = [...going.map((attempt) => this.lifeOf(attempt)), ...failed.map(({ action, last }) => `not ${action}: ${this.why(last)} (at ${last.tick}t)`)];
    for (const attempt of failed) attempt.bar[2] = going.length || NOT_LOST.includes(attempt.last.reason) ? "passed" : "missed";
  }

  lifeOf({ action, waited, trigger, last }) {
    const steps = [
      waited && `buffered for ${waited}t`,
      trigger?.charge && `charged for ${trigger.charge}t`,
      trigger ? `triggered at ${trigger.tick}t` : "charging",
      last && `${last.edge}ed at ${last.tick}t${last.reason ? ` (${this.why(last)})` : ""}`,
    ];
    return `${action}: ${steps.filter(Boolean).join(", ")}`;
  }

  why(edge) {
    return this.reasons.get(edge.reason)?.replace("{by}", () => edge.by ?? "another action") ?? labelOf(edge);
  }

  // ---- The run

  /** The ticks that a run spans now. A young one is padded, so that the plot keeps its scale. */
  span() {
    const [endTick, { tick_hz }] = [this.now() + 1, this.table];
    return { startTick: clamp(this.firstTick, endTick - MAX_KEPT_S * tick_hz, endTick - SHOWN_S * tick_hz), endTick };
  }

  forgetOld() {
    const surplus = [...this.presses.values()].at(-MAX_KEPT_PRESSES - 1);
    const oldest = Math.max(this.now() - MAX_KEPT_S * this.table.tick_hz, (surplus?.tick ?? -1) + 1);
    this.firstTick = Math.max(this.firstTick, surplus ? oldest : 0);
    for (const [key, press] of this.presses) if (press.tick < oldest) this.isChanged = this.presses.delete(key);
    for (const lane of this.lanes.values()) {
      lane.bars = lane.bars.filter((bar) => bar[1] >= oldest);
      lane.points.splice(0, firstWhere(lane.points, ([tick]) => tick > oldest) - 1);
    }
  }

  /** It shares nothing that later frames change, so it can be kept frozen. */
  run() {
    const ranks = new Map([...this.table.actions, ...this.table.axes].map(({ name }, rank) => [name, rank]));
    const rank = ({ kind, name }) => (kind === "action" || kind === "axis" ? (ranks.get(name) ?? ranks.size) : 0);
    for (const { player } of [...this.lanes.values()].filter(({ kind }) => kind === "player")) this.addTableLanes(player);
    const lanes = [...this.lanes.values()].sort(
      (a, b) => a.player - b.player || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || rank(a) - rank(b) || a.name.localeCompare(b.name),
    );
    const numbers = new Map(lanes.map((lane, number) => [lane, number]));
    const presses = [...this.presses.values()].sort((a, b) => a.tick - b.tick);
    this.isChanged = false;
    return {
      title: this.title,
      tickHz: this.table.tick_hz,
      ...this.span(),
      lanes: lanes.map((lane) => ({ ...lane, points: [...lane.points] })),
      presses: presses.map(({ id, tick, player, control, fate, outcome, story, lanes: about }) => ({
        ...{ id, tick, player, control, fate, outcome, story, unbound: false },
        lanes: [...about, this.lane(player, "player")].map((lane) => numbers.get(lane)),
      })),
      actions: this.tally(presses),
    };
  }

  /** So that rows do not jump about as each action is first used. */
  addTableLanes(player) {
    for (const { name } of this.table.actions) this.lane(player, "action", name);
    for (const { name, dimensions } of this.table.axes.filter(({ motion }) => !motion)) {
      const { points } = this.lane(player, "axis", name);
      if (!(points[0]?.[0] <= this.firstTick)) points.unshift([this.firstTick, ...Array(dimensions).fill(0)]);
    }
  }

  tally(presses) {
    const actions = new Map(this.table.actions.map(({ name }) => [name, { name, triggered: 0, buffered: 0, lost: new Map(), advice: "" }]));
    for (const { action: name, trigger, waited, bar } of presses.flatMap(({ attempts }) => attempts)) {
      const action = actions.get(name);
      if (action && trigger) [action.triggered, action.buffered] = [action.triggered + 1, action.buffered + (waited > 0)];
      else if (bar?.[2] === "missed") action?.lost.set(bar[3], (action.lost.get(bar[3]) ?? 0) + 1);
    }
    return [...actions.values()].map((action) => ({ ...action, lost: [...action.lost].sort((a, b) => b[1] - a[1]) }));
  }
}

const labelOf = ({ reason, by }) => [reason, by].filter(Boolean).join(" by ");
