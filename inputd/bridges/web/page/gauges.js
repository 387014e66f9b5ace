// Each player's sticks and flags, as the lanes of a run have them at one tick.

class Gauges {
  root = Object.assign(element("div", ""), { id: "gauges", hidden: true });
  layout = "";
  gauges = [];

  show(run, tick) {
    const lanes = run.lanes.filter(({ kind }) => kind === "axis" || kind === "flag");
    const layout = lanes.map(({ key }) => key).join();
    if (layout !== this.layout) this.layOut(lanes, layout);
    lanes.forEach((lane, at) => (lane.kind === "axis" ? this.fillAxis : this.fillFlag)(this.gauges[at], lane, tick));
  }

  layOut(lanes, layout) {
    const players = new Map();
    this.layout = layout;
    this.gauges = lanes.map(({ player, kind, name }) => {
      if (!players.has(player)) players.set(player, element("section", "", element("b", "", `Player ${player}`)));
      const dial = element("i", "dial", element("i", "knob"));
      const gauge = kind === "flag" ? element("span", "chip", name) : element("span", "stick", dial, element("span", "", name, element("small", "")));
      players.get(player).append(gauge);
      return gauge;
    });
    this.root.replaceChildren(...players.values());
    this.root.hidden = !lanes.length;
  }

  fillAxis(gauge, lane, tick) {
    const [, ...value] = lane.points[Math.max(lane.pointAt(tick), 0)];
    const words = value.map((part) => `${part < 0 ? "−" : "+"}${Math.abs(part).toFixed(2)}`).join(" ");
    if (gauge.querySelector("small").textContent === words) return;
    gauge.querySelector("small").textContent = words;
    gauge.classList.toggle("flat", value.length === 1);
    gauge.style.setProperty("--x", clamp(value[0], -1, 1));
    gauge.style.setProperty("--y", clamp(value[1] ?? 0, -1, 1));
  }

  fillFlag(gauge, lane, tick) {
    const state = lane.barsWithin(tick, tick).at(-1)?.style ?? "unknown";
    if (gauge.title !== state) Object.assign(gauge, { title: state, className: `chip ${state}` });
  }
}
