// A run: all that the page draws, whether it came in the file or from a daemon. Times are ticks.
//
//   { title, tickHz, startTick, endTick, lanes, presses, actions }, where `startTick` may be left out
//
//   lane    { player, kind, name, bars }, in order from the top. Each player's first is of the kind
//           "player", and the others are "direction", "axis", "control", "flag" and "action".
//           That of an axis also has `points`, each [tick, x] or [tick, x, y], in order of time
//   bar     [from, until, style, label, ids of presses], in order of `from`. plot.js has the styles.
//           What lies beyond `endTick` is not drawn, so one that goes on is until Infinity
//   press   { id, tick, player, control, fate, unbound, outcome, story, lanes }, in order of time.
//           `fate` is "nothing", "nearly" or "worked", and `story` is sentences. `lanes` are the
//           indexes of those that tell it: its control, the most telling others, and its player
//   action  { name, buffer, triggered, buffered, lost: [[reason, count]], advice }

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

class Run {
  constructor(plain) {
    Object.assign(this, { startTick: 0 }, plain);
    this.lanes = plain.lanes.map((lane) => new Lane(lane));
    this.byId = new Map(this.presses.map((press) => [press.id, press]));
    const fated = (fate) => this.presses.filter((press) => press.fate === fate);
    // Buttons that the game does not use would otherwise bury the presses that were lost.
    const nothing = fated("nothing").sort((a, b) => a.unbound - b.unbound);
    this.lists = { nothing, nearly: fated("nearly"), all: this.presses };
  }

  get length() {
    return this.endTick - this.startTick;
  }

  /** A tick as a time on the clock. */
  moment(tick, decimals = 3) {
    const seconds = +(tick / this.tickHz).toFixed(decimals);
    if (this.endTick < 60 * this.tickHz) return `${seconds.toFixed(decimals)} s`;
    const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
    return `${Math.floor(seconds / 60)}:${rest}`;
  }
}

class Lane {
  constructor({ player, kind, name, bars, points = [] }) {
    Object.assign(this, { player, kind, name, points, key: JSON.stringify([player, kind, name]) });
    let reach = 0; // how far the bars up to this one go, by which those in sight are found
    this.bars = bars.map(([from, until, style, label, ids]) => {
      reach = Math.max(reach, until);
      return { from, until, style, label, ids, reach };
    });
  }

  barsWithin(from, until) {
    const first = firstWhere(this.bars, (bar) => bar.reach >= from);
    const last = firstWhere(this.bars, (bar) => bar.from > until);
    return this.bars.slice(first, last).filter((bar) => bar.until >= from);
  }

  /** The index of the point that holds at a tick, or -1. */
  pointAt(tick) {
    return firstWhere(this.points, (point) => point[0] > tick) - 1;
  }
}

/** An element that holds text, or other elements. Nothing is ever read as markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
