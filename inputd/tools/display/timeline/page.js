// The lists, the story and the keys. `show` is the one way in for data.

const PAGE_ROWS = 100;

const count = (number) => number.toLocaleString("en");

class Timeline {
  run = null;
  chosen = null;
  listName = "all"; // the list that is stepped through, also while another tab is open
  firstRow = 0;
  plot = new Plot((press) => this.choose(press, { move: false }));

  constructor() {
    byId("focus").checked = matchMedia("(max-width: 600px)").matches;
    this.listen();
  }

  get list() {
    return this.run.lists[this.listName];
  }

  /** Draws a run. Given the same run again with more in it, the place and the choice are kept. */
  show(plain) {
    const isFirst = this.run === null;
    const run = (this.run = new Run(plain));
    this.chosen = run.byId.get(this.chosen?.id) ?? null;
    this.plot.show(run);
    this.fillSummary();
    this.fillActions();
    if (!isFirst) return this.refresh();
    const linked = run.byId.get(Number(/^#press-(\d+)$/.exec(location.hash)?.[1]));
    const first = linked ?? run.lists.nothing[0] ?? run.lists.nearly[0] ?? run.presses[0] ?? null;
    this.chosen = first;
    this.openTab(first?.fate in run.lists ? first.fate : "all");
  }

  // ---- Choosing

  choose(press, { move = true } = {}) {
    this.chosen = press;
    if (!this.list.includes(press)) this.listName = "all";
    if (!byId("list").hidden) this.showPanel(this.listName);
    this.firstRow = Math.floor(this.list.indexOf(press) / PAGE_ROWS) * PAGE_ROWS;
    this.refresh();
    if (move) this.plot.goTo(press);
    this.revealRow();
    history.replaceState(null, "", `#press-${press.id}`);
  }

  chooseAt(index) {
    if (this.list.length) this.choose(this.list[clamp(index, 0, this.list.length - 1)]);
  }

  step(by) {
    const at = this.list.indexOf(this.chosen);
    if (this.list.length) this.chooseAt(at < 0 ? 0 : (at + by + this.list.length) % this.list.length);
  }

  stepInTime(by) {
    const own = this.run.presses.filter((press) => press.player === this.chosen?.player);
    const press = own[own.indexOf(this.chosen) + by];
    if (press) this.choose(press);
  }

  /** A list opens at the chosen press, or else at the next one in time. */
  openTab(name) {
    this.showPanel(name);
    if (!(name in this.run.lists)) return;
    this.listName = name;
    this.firstRow = 0;
    const at = this.list.indexOf(this.chosen);
    if (this.list.length) this.chooseAt(at < 0 ? this.list.findIndex((press) => press.tick >= this.chosen?.tick) : at);
    else this.refresh();
  }

  showPanel(name) {
    for (const tab of byId("tabs").children) tab.setAttribute("aria-pressed", tab.dataset.tab === name);
    for (const panel of document.querySelectorAll(".panel")) panel.hidden = panel.id !== (name in this.run.lists ? "list" : name);
  }

  // ---- Filling in

  refresh() {
    const at = this.list.indexOf(this.chosen);
    byId("position").textContent = `${at < 0 ? "–" : count(at + 1)} of ${count(this.list.length)}`;
    byId("previous").disabled = byId("next").disabled = !this.list.length;
    this.plot.mark(this.chosen, byId("focus").checked);
    this.fillStory();
    this.fillList();
  }

  fillSummary() {
    const { title, tickHz, lists } = this.run;
    const presses = `${count(lists.all.length)} ${lists.all.length === 1 ? "press" : "presses"}`;
    const nearly = lists.nearly.length ? [`${count(lists.nearly.length)} nearly did more`] : [];
    const length = this.run.moment(this.run.length, this.run.endTick < 60 * tickHz ? 1 : 0);
    document.title = `${title} · inputd timeline`;
    byId("title").textContent = title;
    byId("facts").textContent = [presses, `${count(lists.nothing.length)} did nothing`, ...nearly, `${length} at ${tickHz} Hz`].join(" · ");
    for (const [name, list] of Object.entries(lists)) document.querySelector(`[data-tab=${name}] b`).textContent = count(list.length);
  }

  fillStory() {
    const press = this.chosen;
    if (press === this.told) return;
    this.told = press;
    if (!press) return byId("story").replaceChildren("No press is chosen.");
    const when = `Player ${press.player} pressed ${press.control} at ${press.tick}t (${this.run.moment(press.tick)}): `;
    const sentences = press.story.map((each) => element("li", "", each));
    byId("story").replaceChildren(element("b", "", when, element("span", press.fate, press.outcome)), element("ul", "", ...sentences));
    byId("story").scrollTop = 0;
  }

  fillList() {
    const { list, firstRow } = this;
    const rows = list.slice(firstRow, firstRow + PAGE_ROWS).map((press, offset) => {
      const heading = `${press.tick}t · p${press.player} · ${press.control} → `;
      const why = element("small", "", press.fate === "worked" ? "" : (press.story[0] ?? ""));
      const row = element("li", "", heading, element("span", press.fate, press.outcome), why);
      return Object.assign(row, {
        id: `row-${press.id}`,
        role: "option",
        ariaSelected: press === this.chosen,
        ariaPosInSet: firstRow + offset + 1,
        ariaSetSize: list.length,
        onclick: () => this.choose(press),
      });
    });
    byId("presses").replaceChildren(...rows);
    byId("presses").setAttribute("aria-activedescendant", list.includes(this.chosen) ? `row-${this.chosen.id}` : "");
    byId("none").hidden = list.length > 0;
    byId("earlier").hidden = firstRow === 0;
    byId("later").hidden = firstRow + PAGE_ROWS >= list.length;
  }

  revealRow() {
    const [panel, row] = [byId("list"), byId(`row-${this.chosen.id}`)];
    const bottom = row.offsetTop + row.offsetHeight - panel.clientHeight;
    panel.scrollTop = Math.min(Math.max(panel.scrollTop, bottom), row.offsetTop);
  }

  fillActions() {
    const lostBy = (action) => action.lost.reduce((sum, [, times]) => sum + times, 0);
    const cards = this.run.actions.toSorted((a, b) => lostBy(b) - lostBy(a)).map((action) => {
      const reasons = action.lost.map(([reason, times]) => `${reason} ×${count(times)}`).join(", ");
      return element(
        "div", "",
        element("dt", "", action.name),
        element("dd", "", `${count(action.triggered)} triggered, ${count(action.buffered)} buffered${action.buffer ? ` · buffer ${action.buffer}` : ""}`),
        element("dd", "nothing", reasons && `${count(lostBy(action))} lost: ${reasons}`),
        element("dd", "advice", action.advice),
      );
    });
    byId("actions").replaceChildren(...cards);
  }

  // ---- Buttons and keys

  listen() {
    const { plot } = this;
    const press = (id) => () => byId(id).click();
    const buttons = {
      previous: () => this.step(-1),
      next: () => this.step(1),
      earlier: () => this.chooseAt(this.firstRow - 1),
      later: () => this.chooseAt(this.firstRow + PAGE_ROWS),
      out: () => plot.zoom(2),
      in: () => plot.zoom(0.5),
      all: () => plot.look(-Infinity, Infinity),
      focus: () => {
        this.refresh();
        if (this.chosen) plot.reveal(this.chosen);
      },
    };
    for (const [id, run] of Object.entries(buttons)) byId(id).addEventListener("click", run);
    for (const tab of byId("tabs").children) tab.onclick = () => this.openTab(tab.dataset.tab);

    const moveBy = (rows) => () => this.chooseAt(this.list.indexOf(this.chosen) + rows);
    onKeys(byId("presses"), {
      arrowup: moveBy(-1),
      arrowdown: moveBy(1),
      pageup: moveBy(-10),
      pagedown: moveBy(10),
      home: moveBy(-Infinity),
      end: moveBy(Infinity),
    });
    onKeys(window, {
      n: press("next"),
      p: press("previous"),
      f: press("focus"),
      "+": press("in"),
      "=": press("in"),
      "-": press("out"),
      0: press("all"),
      "?": () => this.openTab("help"),
      ",": () => this.stepInTime(-1),
      ".": () => this.stepInTime(1),
      arrowleft: () => plot.pan(-0.25),
      arrowright: () => plot.pan(0.25),
    });
  }
}

function onKeys(target, commands) {
  target.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(commands, key) || event.target.type === "password") return;
    event.preventDefault();
    commands[key]();
  });
}
