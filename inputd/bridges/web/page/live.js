// Follows the bridge's socket, and shows the present until it is frozen.

const RETRY_MS = 1000;
const MAX_SILENCE_MS = 5000;
const LISTS_EVERY_MS = 200; // the lanes are drawn anew on every frame, and the lists only so often
const LIVE_ROWS = 30;

class LiveTimeline extends Timeline {
  recorder = new Recorder(data);
  gauges = new Gauges();
  isFrozen = false;
  listedMs = 0;
  areListsStale = false;
  socket = null;
  heardMs = 0;
  key = null; // kept only in memory
  trouble = "connecting"; // with the socket

  constructor() {
    super();
    this.addControls();
    this.connect();
    setInterval(() => this.tidy(), 1000);
    const follow = () => (this.follow(), requestAnimationFrame(follow));
    follow();
  }

  addControls() {
    const made = (tag, id, more, ...children) => Object.assign(element(tag, "", ...children), { id }, more);
    const field = made("input", "key", { type: "password", autocomplete: "current-password", required: true, pattern: "\\s*[0-9a-fA-F]{64}\\s*", title: "64 hexadecimal digits" });
    const form = made("form", "unlock", { hidden: true }, element("label", "", "The daemon's key ", field), element("button", "", "Connect"));
    form.onsubmit = (event) => {
      event.preventDefault();
      [this.key, form.hidden] = [field.value.trim(), true];
      this.connect();
    };
    byId("title").textContent = data.title;
    byId("title").after(made("span", "state", { role: "status" }));
    byId("facts").after(form);
    byId("toolbar").firstElementChild.prepend(made("button", "freeze", { title: "Key: Space" }, "Freeze"));
    byId("freeze").onclick = () => this.freeze(!this.isFrozen);
    byId("plot").before(this.gauges.root);
    byId("overview").previousElementSibling.textContent = `up to ${MAX_KEPT_S / 60} minutes`;
    byId("legend").firstElementChild.textContent = "a press that worked";
    for (const [part, words] of [["x", "an axis: right is up"], ["y", "a stick's up and down"]]) byId("legend").append(made("li", "", { style: `--colour: var(--axis-${part})` }, words));
    byId("keys").prepend(element("dt", "", element("kbd", "", "Space")), element("dd", "", "freeze, or go on"));
    byId("story").replaceChildren("Nothing has been heard yet.");
    document.body.classList.add("waiting");

    // Whoever reaches for the past wants it to stand still.
    const halt = () => this.freeze(true);
    byId("plot").addEventListener("pointerdown", (event) => event.target.tagName === "CANVAS" && halt(), true);
    byId("plot").addEventListener("wheel", (event) => Math.abs(event.deltaX) > Math.abs(event.deltaY) && halt(), { passive: true });
    byId("list").addEventListener("pointerdown", () => ((this.areListsStale = false), halt())); // its row must stay for the click
    onKeys(window, { " ": () => byId("freeze").click(), arrowleft: halt });
    addEventListener("keyup", (event) => event.key === " " && event.preventDefault()); // or a button with the focus acts too
    addEventListener("keydown", (event) => this.run || event.stopImmediatePropagation(), true);
  }

  // ---- The socket

  connect() {
    const socket = (this.socket = new WebSocket(new URL("ws?watch=1&with=session,flags", location.href.replace(/^http/, "ws"))));
    this.heardMs = performance.now();
    socket.onmessage = ({ data: text }) => this.receive(JSON.parse(text));
    socket.onclose = () => this.lose("the bridge is gone");
  }

  receive(frame) {
    this.heardMs = performance.now();
    if (frame.event === "challenge") {
      if (this.key === null) this.lose("needs the key", { needsKey: true });
      else this.socket.send(JSON.stringify({ type: "answer", mac: answerTo(frame.nonce, this.key) }));
    } else if (frame.event === "rejected") {
      this.lose(frame.reason === "key" && this.key ? "wrong key" : frame.text, { needsKey: frame.reason === "key" && this.key !== null });
    } else {
      this.trouble = null;
      this.recorder.take(frame);
    }
  }

  lose(trouble, { needsKey = false } = {}) {
    Object.assign(this.socket, { onmessage: null, onclose: null }).close();
    if (this.trouble === null) this.recorder.interrupt(trouble);
    [this.socket, this.trouble, this.recorder.clock] = [null, trouble, null];
    byId("unlock").hidden = !needsKey;
    if (needsKey) byId("key").select();
    else setTimeout(() => this.connect(), RETRY_MS);
  }

  /** By a timer, since a hidden tab has no frames. */
  tidy() {
    if (this.recorder.table) this.recorder.forgetOld();
    if (this.run && !this.isFrozen) this.fillSummary();
    if (this.socket && this.trouble === null && performance.now() - this.heardMs > MAX_SILENCE_MS) this.lose("the bridge is silent");
  }

  // ---- Following

  follow() {
    const { recorder, plot } = this;
    this.fillState();
    if (recorder.firstTick === null) return;
    if (!this.isFrozen) {
      if (recorder.isChanged) this.showLanes(recorder.run());
      if (this.areListsStale && performance.now() - this.listedMs > LISTS_EVERY_MS) this.showLists();
      if (this.run.endTick !== recorder.now() + 1) plot.counts = null;
      Object.assign(this.run, recorder.span());
      if (!plot.counts || plot.start + plot.span < this.run.endTick) plot.look(Infinity);
    }
    this.gauges.show(this.run, this.chosen?.tick ?? Math.min(plot.start + plot.span, this.run.endTick));
  }

  showLanes(plain) {
    const isFirst = this.run === null;
    this.plot.span ??= SHOWN_S * plain.tickHz;
    this.plot.show((this.run = new Run(plain)));
    // An axis that has not moved has its gauge, and leaves the room to the actions.
    for (const { lane, row } of this.plot.rows) row.classList.toggle("still", lane.kind === "axis" && lane.points.length < 2);
    if (isFirst) this.showPanel("all");
    this.areListsStale = true;
    document.body.classList.remove("waiting");
  }

  showLists() {
    [this.listedMs, this.areListsStale] = [performance.now(), false];
    this.firstRow = Math.max(this.list.length - LIVE_ROWS, 0);
    this.fillSummary();
    this.fillActions();
    this.refresh();
    byId("list").scrollTop = byId("list").scrollHeight;
  }

  fillState() {
    const trouble = this.trouble ?? (this.recorder.clock?.connected === false ? "the daemon is gone" : null);
    const words = [this.isFrozen && "frozen", trouble].filter(Boolean).join(", ") || "live";
    if (byId("state").textContent !== words) Object.assign(byId("state"), { textContent: words, className: trouble ? "lost" : words });
  }

  fillStory() {
    if (this.chosen) return super.fillStory();
    this.told = null;
    const lost = this.run.lists.nothing.at(-1);
    const latest = lost ? [element("b", "", `Last lost: ${lost.control} of player ${lost.player} at ${lost.tick}t`), element("ul", "", ...lost.story.map((each) => element("li", "", each)))] : [];
    const hint = this.run.lanes.length ? "Click a press to see what became of it. Space freezes, and goes on." : "Nobody has played yet. Plug in a pad, or press a button.";
    byId("story").replaceChildren(...latest, element("small", "", hint));
  }

  freeze(isFrozen) {
    if (this.run === null || isFrozen === this.isFrozen) return;
    this.isFrozen = isFrozen;
    byId("freeze").textContent = isFrozen ? "Go on" : "Freeze";
    if (isFrozen) return void (this.areListsStale && this.showLists());
    this.chosen = null;
    this.recorder.isChanged = true;
    this.listedMs = 0;
  }

  choose(press, options) {
    this.freeze(true);
    super.choose(this.run.byId.get(press.id) ?? press, options);
    history.replaceState(null, "", location.pathname); // no link leads back to a live press
  }

  /** From the present, the previous press is the latest. */
  step(by) {
    if (this.chosen) super.step(by);
    else this.chooseAt(Infinity);
  }

  openTab(name) {
    if (this.isFrozen) return super.openTab(name);
    this.showPanel(name);
    if (name in this.run.lists) this.listName = name;
    this.showLists();
  }
}

globalThis.timeline = new LiveTimeline();
