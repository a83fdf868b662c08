/* The run from start to end by node and slot, with the chain that decided its length. */
/* global html, svg, fill, visible, card, table, whenSized, STATUSES, badge, testLink, plural, whole, duration,
   percent, sum, greatest, ticks, findChain, endOf */
/* exported timelineCard */

const AXIS_HEIGHT = 22;

const WAITS = {
  order: "had to follow",
  slot: "waited for the slot of",
  retry: "is another attempt at",
  other: "waited for room, a lock or a device, until the end of",
};

/* Merged shards may have had the same slot of one host at the same time, and then get a lane each. */
function findLanes(tests) {
  const ROUNDING = 0.001;
  const slots = new Map();
  const started = tests.flatMap((test) => test.tries).filter((attempt) => attempt.start !== undefined);
  started.sort((a, b) => a.start - b.start);
  /* The time of a build before the first test would leave the tests a sliver. */
  const origin = started.length ? started[0].start : 0;
  for (const attempt of started) {
    attempt.start -= origin;
    const { host = "", slot } = attempt;
    const lanes = slots.get(`${slot} ${host}`) || [];
    const free = lanes.find(({ attempts }) => endOf(attempts[attempts.length - 1]) <= attempt.start + ROUNDING);
    if (free) {
      free.attempts.push(attempt);
    } else {
      lanes.push({ host, slot, attempts: [attempt] });
    }
    slots.set(`${slot} ${host}`, lanes);
  }
  return [...slots.values()].flat().sort((a, b) =>
    a.host.localeCompare(b.host, "en", { numeric: true }) || a.slot - b.slot);
}

/** Ten thousand bars are a few paths, and the one under the pointer is found by arithmetic. */
class Timeline {
  constructor(lanes, chain, readout) {
    Object.assign(this, { lanes, chain, readout, zoom: 1 });
    this.rows = new Map(lanes.flatMap((lane, row) => lane.attempts.map((attempt) => [attempt, row])));
    this.attempts = [...this.rows.keys()];
    this.end = greatest(this.attempts, endOf) || 1e-6;
    this.pitch = Math.max(3, Math.min(30, Math.floor(520 / lanes.length)));
    this.height = this.pitch * lanes.length + AXIS_HEIGHT;
    this.pointer = svg("path.pointed", {});
    this.scroller = html("div.scroller", {
      "tabindex": 0, "role": "group", "keydown": (event) => this.press(event),
      "aria-label": "Timeline. The arrow keys move from test to test, and Enter opens one.",
    });
    this.element = html("div.lanes", {}, this.drawNames(), whenSized(this.height, (width) => {
      this.room = width;
      return this.draw();
    }));
  }

  box(attempt) {
    const gap = this.pitch > 10 ? 3 : 0.5;
    const scale = (this.room * this.zoom - 4) / this.end;
    const width = scale * (attempt.seconds || 0);
    return {
      x: 2 + scale * attempt.start,
      y: this.pitch * this.rows.get(attempt) + gap,
      width: Math.max(1, width > 4 ? width - 1 : width),
      height: this.pitch - 2 * gap,
    };
  }

  outline(attempts) {
    return attempts.map((attempt) => {
      const { x, y, width, height } = this.box(attempt);
      return `M${x.toFixed(1)} ${y}h${width.toFixed(1)}v${height}h${-width.toFixed(1)}z`;
    }).join("");
  }

  drawNames() {
    const hasNodes = this.lanes.some((lane) => lane.host !== this.lanes[0].host);
    let free = 0;
    const names = this.lanes.map(({ host, slot }, row) => {
      const y = this.pitch * (row + 0.5) + 4;
      const startsNode = hasNodes && (!row || this.lanes[row - 1].host !== host);
      const fits = y >= free && (startsNode || !hasNodes || this.pitch >= 13);
      free = fits ? y + 13 : free;
      const name = host.length > 20 ? `${host.slice(0, 8)}…${host.slice(-11)}` : host;
      return fits && { y, text: `${startsNode ? `${name} · ` : ""}slot ${slot}` };
    }).filter(Boolean);
    const width = 10 + 6.5 * greatest(names, ({ text }) => text.length);
    return svg("svg.names", { width, "height": this.height, "aria-hidden": "true" },
      names.map(({ y, text }) => svg("text", { "x": width - 8, y, "text-anchor": "end" }, text)));
  }

  drawAxis(width) {
    const bottom = this.height - AXIS_HEIGHT;
    const marks = ticks(this.end, width / 110, duration).map((time) => {
      const x = 2 + (width - 4) * time / this.end;
      return x < width - 45 && [svg("line.grid", { x1: x, x2: x, y1: 0, y2: bottom + 14 }),
        svg("text", { x: x + 4, y: bottom + 14 }, duration(time))];
    });
    return [marks, this.lanes.map(({ host }, row) => row > 0 && host !== this.lanes[row - 1].host &&
      svg("line.zero", { x1: 0, x2: width, y1: row * this.pitch, y2: row * this.pitch }))];
  }

  /* A line under the chain's bars, which goes from lane to lane, hides none of them. */
  drawChain() {
    const steps = this.chain.map(({ attempt }, i) => {
      const { x, y, width, height } = this.box(attempt);
      return `${i ? "L" : "M"}${x.toFixed(1)} ${y + height}h${width.toFixed(1)}`;
    });
    return svg("path.chain", { d: steps.join("") });
  }

  drawLabel(attempt) {
    const { x, y, width, height } = this.box(attempt);
    const room = Math.floor((width - 8) / 6.7);
    const name = room >= 5 && height >= 13 && [...visible(attempt.id)];
    return name && svg("text.bar-label", { x: x + 4, y: y + height / 2 + 4 },
      name.length > room ? `…${name.slice(1 - room).join("")}` : name.join(""));
  }

  draw() {
    const width = this.room * this.zoom;
    const bars = (tone) => svg(`path.bars.${tone}`,
      { d: this.outline(this.attempts.filter((one) => STATUSES[one.status].tone === tone)) });
    const stripes = svg("pattern",
      { id: "stripes", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svg("rect.stripe-ground", { width: 6, height: 6 }), svg("rect.stripe", { width: 2, height: 6 }));
    const picture = svg("svg", {
      width, "height": this.height, "aria-hidden": "true",
      "mousemove": (event) => this.point(this.under(picture, event)),
      "click": (event) => this.open(this.under(picture, event)),
    }, stripes, this.drawAxis(width), ["quiet", "good", "warn", "bad"].map(bars), this.drawChain(),
    this.attempts.map((attempt) => this.drawLabel(attempt)), this.pointer);
    this.point(this.pointed);
    return fill(this.scroller, picture);
  }

  nearest(row, x) {
    const distance = (attempt) => {
      const box = this.box(attempt);
      return Math.max(0, box.x - x, x - box.x - box.width);
    };
    const attempt = this.lanes[row] &&
      this.lanes[row].attempts.reduce((best, one) => (distance(one) < distance(best) ? one : best));
    return { attempt, distance: attempt && distance(attempt) };
  }

  under(picture, event) {
    const { left, top } = picture.getBoundingClientRect();
    const row = Math.floor((event.clientY - top) / this.pitch);
    const { attempt, distance } = this.nearest(row, event.clientX - left);
    return distance < 4 ? attempt : undefined;
  }

  point(attempt) {
    this.pointed = attempt;
    this.pointer.setAttribute("d", attempt ? this.outline([attempt]) : "");
    this.scroller.style.cursor = attempt ? "pointer" : "";
    fill(this.readout, attempt
      ? [badge(attempt.status), " ", html("span.name", {}, attempt.id),
        ` ${duration(attempt.seconds)}, from ${duration(attempt.start)}`, attempt.host && `, on ${attempt.host}`]
      : html("span.faint", {},
        "The line marks the chain; stripes mark failed or interrupted attempts. Point at a bar, or use the arrows."));
  }

  open(attempt) {
    if (attempt) {
      location.hash = testLink(attempt).hash;
    }
  }

  press(event) {
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (event.key === "Enter") {
      this.open(this.pointed);
    } else if (step) {
      event.preventDefault();
      this.point(this.pointed ? this.neighbour(this.pointed, step) || this.pointed : this.attempts[0]);
      this.scroller.scrollLeft = this.box(this.pointed).x - this.room / 2;
    }
  }

  neighbour(attempt, [down, right]) {
    const row = this.rows.get(attempt);
    const { attempts } = this.lanes[row];
    return down ? this.nearest(row + down, this.box(attempt).x).attempt
      : attempts[attempts.indexOf(attempt) + right];
  }

  scale(factor) {
    const zoom = Math.max(1, Math.min(64, this.zoom * factor));
    const middle = (this.scroller.scrollLeft + this.room / 2) * zoom / this.zoom;
    this.zoom = zoom;
    this.draw().scrollLeft = middle - this.room / 2;
  }
}

function chainTable(chain) {
  const LISTED = 8;
  const longest = new Set([...chain].sort((a, b) =>
    (b.attempt.seconds || 0) - (a.attempt.seconds || 0)).slice(0, LISTED));
  const queued = chain.filter(({ why }) => why === "slot").length;
  const seconds = sum(chain, ({ attempt }) => attempt.seconds);
  const columns = [[".number.narrow", "Start"], [".wide", "Test"], [".roomy", "Why not sooner"],
    [".number.narrow", "Time"]];
  return [
    html("h3", {}, "The chain that decided its length ", html("span.faint", {},
      `${plural(chain.length, "step")}, ${duration(seconds)}`,
      queued > 0 && `; ${whole(queued)} waited for a slot`, chain.length > LISTED && `; the ${LISTED} longest`)),
    table(columns, chain.filter((link) => longest.has(link)), ({ attempt, why, cause }) => [
      duration(attempt.start), testLink(attempt),
      why ? html("span.faint", {}, `${WAITS[why]} `, html("span.name", {}, cause.id)) : "",
      duration(attempt.seconds)], LISTED),
  ];
}

/* Merged shards never waited for each other, and only their hosts tell them apart. */
function lanesOfLongestShard({ run }, lanes) {
  const endOfLane = ({ attempts }) => endOf(attempts[attempts.length - 1]);
  const last = lanes.reduce((one, other) => (endOfLane(other) > endOfLane(one) ? other : one));
  return (run.id || "").includes("+") ? lanes.filter((lane) => lane.host === last.host) : lanes;
}

function timelineCard(report) {
  const lanes = report.run.bench ? [] : findLanes(report.tests);
  if (!lanes.length) {
    return false;
  }
  const chain = findChain(report, lanesOfLongestShard(report, lanes));
  const readout = html("p.readout", { "aria-live": "polite" });
  const timeline = new Timeline(lanes, chain, readout);
  const busy = sum(timeline.attempts, (attempt) => attempt.seconds);
  const nodes = new Set(lanes.map((lane) => lane.host)).size;
  const zoom = (sign, factor, label) =>
    html("button", { "aria-label": label, "click": () => timeline.scale(factor) }, sign);
  return card("timeline", "Timeline",
    html("span.row", {}, plural(lanes.length, "slot"), nodes > 1 && ` on ${whole(nodes)} nodes`,
      `, ${percent(busy, timeline.end * lanes.length)} busy`, zoom("−", 0.5, "Zoom out"), zoom("+", 2, "Zoom in")),
    timeline.element, readout, chainTable(chain));
}
