// Draws the lanes of a run on an axis of ticks, and moves about in it.

const MIN_SPAN = 10;
const TICK_PIXELS = 6; // from this zoom on, each tick has a line
const GRID_PIXELS = 70;
const LABEL_FONT = "11px system-ui, sans-serif";

// `ink` is the colour of the label, which goes `inside`, `below` or `after`, or is an `arrow`.
// Later styles are drawn on top.
const STYLES = {
  cooldown: { colour: "cooldown", top: 7, height: 5 },
  charging: { colour: "charging", top: 3, height: 13 },
  active: { colour: "active", top: 3, height: 13 },
  passed: { colour: "passed", top: 17, height: 2, stem: true, ink: "faint", label: "below" },
  buffered: { colour: "buffered", top: 16, height: 4, stem: true },
  late: { colour: "late", top: 8, height: 12, ink: "late", label: "below" },
  missed: { colour: "missed", top: 16, height: 4, stem: true, ink: "missed", label: "below" },
  worked: { colour: "worked", top: 6, height: 10 },
  nearly: { colour: "late", top: 6, height: 10 },
  nothing: { colour: "missed", top: 6, height: 10 },
  steering: { colour: "held", top: 6, height: 10 },
  way: { colour: "held", top: 3, height: 16, label: "arrow" },
  off: { colour: "held", top: 17, height: 1, ink: "faint", label: "inside" },
  lingers: { colour: "cooldown", top: 4, height: 14, ink: "ink", label: "inside" },
  on: { colour: "held", top: 4, height: 14, ink: "ink", label: "inside" },
  notice: { colour: "faint", top: 3, height: 16, ink: "faint", label: "after" },
};
const LAYERS = Object.keys(STYLES);

/** A cleared canvas at the screen's resolution, with the page's colours. */
class Pen {
  constructor(canvas, colours) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    this.context = Object.assign(canvas.getContext("2d"), { textBaseline: "middle", font: LABEL_FONT });
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.colours = colours;
  }

  use(colour) {
    this.context.fillStyle = this.context.strokeStyle = this.colours(colour);
  }

  box(colour, left, right, top = 0, height = this.height) {
    [left, right] = [Math.max(left, -4), Math.min(right, this.width + 4)];
    this.use(colour);
    this.context.fillRect(left, top, Math.max(1, right - left), height);
  }

  text(colour, words, x, y) {
    this.use(colour);
    this.context.fillText(words, x, y);
  }

  measure(words) {
    return this.context.measureText(words).width;
  }

  /** Drawn, since not every font has the diagonal arrows. */
  arrow(way, x, y) {
    const sign = (less, more) => way.includes(more) - way.includes(less);
    const { context } = this;
    this.use("ink");
    context.save();
    context.translate(x, y);
    context.rotate(Math.atan2(sign("up", "down"), sign("left", "right")));
    context.lineWidth = 1.5;
    context.stroke(new Path2D("M-5 0H5M1 -4L5 0L1 4"));
    context.restore();
  }
}

class Plot {
  start = 0;
  span = null;
  chosen = null;
  rows = []; // { lane, row, canvas }, as the run's lanes

  constructor(onPick) {
    this.scroller = byId("plot");
    this.onPick = onPick;
    this.listen();
  }

  get width() {
    return byId("axis").clientWidth;
  }

  /** The span at which each tick can just be seen. */
  get closeSpan() {
    return Math.floor(this.width / TICK_PIXELS);
  }

  show(run) {
    const same = run.lanes.length === this.rows.length && run.lanes.every((lane, at) => lane.key === this.rows[at].lane.key);
    this.run = run;
    this.counts = null;
    if (same) run.lanes.forEach((lane, at) => (this.rows[at].lane = lane));
    else this.layOut();
    this.look(this.start, this.span ?? this.closeSpan);
  }

  layOut() {
    const players = [];
    this.rows = this.run.lanes.map((lane) => {
      const name = { player: `Player ${lane.player}`, direction: "direction" }[lane.kind] ?? lane.name;
      const canvas = Object.assign(element("canvas", ""), { width: 0, height: 0 });
      const row = element("div", `lane ${lane.kind}`, element("span", "name", name), canvas);
      if (lane.kind === "player") players.push(element("section", ""));
      players.at(-1).append(row);
      return { lane, row, canvas };
    });
    byId("lanes").replaceChildren(...players);
  }

  // ---- Moving about

  look(start, span = this.span) {
    const { startTick, endTick, length } = this.run;
    const margin = Math.min(span, length) / 40;
    this.span = clamp(span, MIN_SPAN, Math.max(length * 1.05, MIN_SPAN));
    this.start = clamp(start, startTick - margin, endTick + margin - this.span);
    this.redraw();
  }

  pan(share) {
    this.look(this.start + this.span * share);
  }

  /** About a place across the plot: by default the chosen press, if that is in sight. */
  zoom(factor, share = this.shareOfChosen() ?? 0.5) {
    const span = Math.max(this.span * factor, MIN_SPAN);
    this.look(this.start + (this.span - span) * share, span);
  }

  shareOfChosen() {
    const share = (this.chosen?.tick - this.start) / this.span;
    return share >= 0 && share <= 1 ? share : null;
  }

  mark(press, isAlone) {
    this.chosen = press;
    this.rows.forEach(({ row }, at) => {
      const isAbout = press?.lanes.includes(at) ?? false;
      row.classList.toggle("about", isAbout);
      row.hidden = isAlone && press !== null && !isAbout;
    });
    this.redraw();
  }

  goTo(press) {
    const span = this.span > 4 * this.closeSpan ? this.closeSpan : this.span;
    this.look(press.tick - span / 2, span);
    this.reveal(press);
  }

  /** Scrolls to as many of its lanes as fit. Its first action comes before even its control. */
  reveal(press) {
    const [control, ...others] = press.lanes.map((at) => this.rows[at]);
    const heading = others.pop().row;
    const covered = byId("rulers").offsetHeight + heading.offsetHeight;
    const room = this.scroller.clientHeight - covered;
    let [top, bottom] = [Infinity, -Infinity];
    for (const { row } of others[0]?.lane.kind === "action" ? [others[0], control, ...others] : [control, ...others]) {
      const wider = [Math.min(top, row.offsetTop), Math.max(bottom, row.offsetTop + row.offsetHeight)];
      if (top === Infinity || wider[1] - wider[0] <= room) [top, bottom] = wider;
    }
    // From the player's heading on, if that leaves them in sight.
    const headed = heading.parentElement.offsetTop + heading.offsetHeight;
    this.scroller.scrollTop = Math.min(Math.max(headed, bottom - room), top) - covered;
  }

  shareAt(event) {
    return (event.clientX - byId("axis").getBoundingClientRect().left) / this.width;
  }

  barAt(event) {
    const lane = this.rows.find(({ canvas }) => canvas === event.target)?.lane;
    const tick = this.start + this.shareAt(event) * this.span;
    const slack = ((event.pointerType === "touch" ? 14 : 5) / this.width) * this.span;
    const distance = (bar) => Math.max(bar.from - tick, tick - bar.until, 0);
    const near = lane?.barsWithin(tick - slack, tick + slack) ?? [];
    return near.reduce((best, bar) => (best && distance(best) < distance(bar) ? best : bar), null);
  }

  listen() {
    const { scroller } = this;
    let grip = null;
    scroller.onpointerdown = (event) => {
      if (event.button || event.target.tagName !== "CANVAS") return;
      event.target.setPointerCapture(event.pointerId);
      grip = { x: event.clientX, start: this.start, hasMoved: false };
      scroller.onpointermove(event);
    };
    scroller.onpointermove = (event) => {
      if (!grip) return this.hover(event);
      if (event.target.id === "overview") return this.look(this.run.startTick + this.shareAt(event) * this.run.length - this.span / 2);
      grip.hasMoved ||= Math.abs(event.clientX - grip.x) > 4;
      if (grip.hasMoved) this.look(grip.start - ((event.clientX - grip.x) / this.width) * this.span);
    };
    scroller.onpointerup = (event) => {
      const press = grip && !grip.hasMoved && this.run.byId.get(this.barAt(event)?.ids[0]);
      if (press) this.onPick(press);
      grip = null;
    };
    scroller.onpointercancel = () => (grip = null);
    scroller.onwheel = (event) => {
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(clamp(event.deltaY / 100, -0.4, 0.4)), clamp(this.shareAt(event), 0, 1));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.width);
      else return; // the lanes scroll
      event.preventDefault();
    };
    scroller.onscroll = matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(scroller);
  }

  /** Pointing only tells. It takes a click to choose, so that one's place is kept. */
  hover(event) {
    if (event.target.tagName !== "CANVAS") return;
    const bar = this.barAt(event);
    const until = bar?.until === Infinity ? "now" : `${bar?.until}t`;
    const ticks = bar && (bar.until > bar.from ? `${bar.from}t to ${until}` : `${bar.from}t`);
    event.target.title = bar ? `${bar.label || bar.style}: ${ticks}` : "";
    event.target.style.cursor = bar?.ids.length ? "pointer" : "";
  }

  // ---- Drawing

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.run) this.draw();
    });
  }

  x(tick) {
    return (tick - this.start) * this.perTick;
  }

  draw() {
    const style = getComputedStyle(this.scroller);
    const known = {};
    const penFor = (canvas) => new Pen(canvas, (name) => (known[name] ??= style.getPropertyValue(`--${name}`)));
    const sight = this.scroller.getBoundingClientRect();
    this.scroller.style.setProperty("--rulers-height", `${byId("rulers").offsetHeight}px`);
    this.perTick = this.width / this.span;
    this.drawOverview(penFor(byId("overview")));
    this.drawAxis(penFor(byId("axis")));
    for (const { lane, row, canvas } of this.rows) {
      const { top, bottom } = row.getBoundingClientRect();
      if (!row.hidden && bottom > sight.top - 200 && top < sight.bottom + 200) this.drawLane(penFor(canvas), lane);
      else if (canvas.width) canvas.width = 0;
    }
  }

  drawOverview(pen) {
    const x = (tick) => ((tick - this.run.startTick) / this.run.length) * pen.width;
    if (this.counts?.width !== pen.width) {
      const count = (presses) => {
        const columns = new Array(Math.ceil(pen.width / 2) + 1).fill(0);
        for (const { tick } of presses) columns[x(tick) >> 1]++;
        return columns;
      };
      const { all, nearly, nothing } = this.run.lists;
      this.counts = { width: pen.width, passed: count(all), late: count([...nearly, ...nothing]), missed: count(nothing) };
    }
    pen.box("page", 0, pen.width);
    const tallest = Math.max(...this.counts.passed);
    for (const colour of ["passed", "late", "missed"]) {
      this.counts[colour].forEach((count, column) => {
        const rise = Math.max(2, (count / tallest) * (pen.height - 5));
        if (count) pen.box(colour, column * 2, column * 2 + 2, pen.height - rise, rise);
      });
    }
    const [left, right] = [Math.max(x(this.start), 0), Math.min(x(this.start + this.span), pen.width)];
    pen.use("chosen");
    pen.context.strokeRect(left + 0.5, 0.5, Math.max(2, right - left - 1), pen.height - 1);
  }

  /** Ticks a round number apart, and from a second on, round seconds. */
  gridStep() {
    const { tickHz } = this.run;
    const ticks = [1, 2, 5, 10, 20, 50, 100, 200, 500].filter((each) => each < tickHz * 0.6);
    const seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].map((each) => each * tickHz);
    const least = GRID_PIXELS / this.perTick;
    return [...ticks, ...seconds].find((each) => each >= least) ?? Math.ceil(least / seconds.at(-1)) * seconds.at(-1);
  }

  *ticksInSight(step) {
    for (let tick = Math.ceil(Math.max(this.start, 0) / step) * step; tick <= this.start + this.span; tick += step) yield tick;
  }

  drawGrid(pen) {
    const rule = (colour, tick) => pen.box(colour, Math.round(this.x(tick)), 0);
    pen.context.globalAlpha = 0.45;
    if (this.perTick >= TICK_PIXELS) for (const tick of this.ticksInSight(1)) rule("rule", tick);
    for (const tick of this.ticksInSight(this.gridStep())) rule("passed", tick);
    pen.context.globalAlpha = 1;
    if (this.chosen) rule("chosen", this.chosen.tick);
  }

  drawAxis(pen) {
    const step = this.gridStep();
    const chosen = this.shareOfChosen() === null ? null : this.chosen.tick;
    const labels = new Labels(pen);
    const put = (colour, tick, decimals) => {
      const [count, time] = [`${tick}t`, this.run.moment(tick, decimals)];
      const width = Math.max(pen.measure(count), pen.measure(time));
      const left = tick === chosen ? Math.min(this.x(tick) + 4, pen.width - width) : this.x(tick) + 4;
      if (!labels.claim(left, width)) return;
      pen.text(colour, count, left, 10);
      pen.text("faint", time, left, 24);
    };
    for (const tick of this.ticksInSight(step)) pen.box("passed", Math.round(this.x(tick)), 0, 29, 3);
    if (chosen !== null) pen.box("chosen", Math.round(this.x(chosen)), 0, 4);
    if (chosen !== null) put("chosen", chosen, 3);
    for (const tick of this.ticksInSight(step)) put("ink", tick, step < this.run.tickHz ? 3 : 0);
  }

  drawLane(pen, lane) {
    const within = lane.barsWithin(this.start, this.start + this.span);
    const isCrowded = within.length * 4 > pen.width;
    const isChosen = (bar) => bar.ids.includes(this.chosen?.id);
    // Of bars of one style that end in the same pixel one is drawn, so an hour costs no more than a minute.
    const ends = {};
    const isNew = (bar) => ends[bar.style] !== (ends[bar.style] = this.x(bar.until) >> 0);
    const bars = isCrowded ? within.filter((bar) => isNew(bar) || isChosen(bar)) : within;
    this.drawGrid(pen);
    if (lane.kind === "axis") this.drawTraces(pen, lane);
    bars.sort((a, b) => LAYERS.indexOf(a.style) - LAYERS.indexOf(b.style));
    for (const bar of bars) this.drawBar(pen, bar, isCrowded);
    const labels = new Labels(pen);
    const labelled = isCrowded ? bars.filter(isChosen) : [...bars.filter(isChosen), ...bars.filter((bar) => !isChosen(bar)).reverse()];
    for (const bar of labelled) this.drawLabel(pen, bar, labels);
  }

  /** The right and the top are upwards, as a player thinks of them. */
  drawTraces(pen, lane) {
    const { context } = pen;
    const end = Math.min(this.start + this.span, this.run.endTick);
    const points = lane.points.slice(Math.max(lane.pointAt(this.start), 0), lane.pointAt(end) + 1);
    for (const [part, colour, sign] of [[2, "axis-y", 1], [1, "axis-x", -1]]) {
      context.beginPath();
      points.forEach((point, at) => {
        const y = pen.height / 2 + sign * clamp(point[part], -1, 1) * (pen.height / 2 - 3);
        for (const tick of [Math.max(point[0], this.start), points[at + 1]?.[0] ?? end]) context.lineTo(this.x(tick), y);
      });
      pen.use(colour);
      context.lineWidth = 1.5;
      context.stroke();
    }
  }

  drawBar(pen, bar, isCrowded) {
    const { colour, top, height, stem } = STYLES[bar.style];
    const left = this.x(bar.from);
    // A pixel is left free, so that one activation can be told from the next.
    const right = Math.max(this.x(Math.min(bar.until, this.run.endTick)) - 1, left + (isCrowded ? 1 : 2));
    pen.box(colour, left, right, top, height);
    if (stem && !isCrowded) pen.box(colour, left, left + 2, 3, top + height - 3);
  }

  /** A label is drawn whole or not at all. The story has its words too. */
  drawLabel(pen, bar, labels) {
    const { ink, label } = STYLES[bar.style];
    if (!label) return;
    const from = Math.max(this.x(bar.from), 0);
    if (label === "arrow") {
      if (this.perTick >= 1 && labels.claim(from + 1, 10, 0)) pen.arrow(bar.label, from + 6, 11);
      return;
    }
    const width = pen.measure(bar.label);
    const left = label === "below" ? Math.min(from + 3, pen.width - width - 2) : from + 5;
    const fits = label !== "inside" || left + width < this.x(Math.min(bar.until, this.run.endTick));
    if (fits && labels.claim(left, width)) pen.text(ink, bar.label, left, label === "below" ? 26.5 : Math.min(11.5, pen.height / 2 + 1));
  }
}

/** The room that the labels of one row have taken. */
class Labels {
  taken = [];

  constructor(pen) {
    this.width = pen.width;
  }

  claim(left, width, gap = 6) {
    const right = left + width;
    const isFree = left >= 0 && right <= this.width && this.taken.every(([from, until]) => right + gap < from || until + gap < left);
    if (isFree) this.taken.push([left, right]);
    return isFree;
  }
}
