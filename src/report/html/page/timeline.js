/* The run from start to end by node, slot and device, with the chain that set its length. */
/* global html, svg, fill, visible, card, whenSized, STATUSES, badge, testLink, plural, whole, duration,
   percent, sum, greatest, ticks, layOut, findChain, waitWords, chainTable, adviceList */
/* exported timelineCard */

const AXIS_HEIGHT = 22;

/** What can be pointed at in a bar: its attempt, or each case of its batch. */
function piecesOf(bar) {
  bar.pieces = bar.pieces || bar.job.attempts.map((attempt) =>
    ({ ...bar, attempt, start: attempt.start - bar.job.origin, seconds: attempt.seconds || 0 }));
  return bar.pieces;
}

function holdingWords({ isBatch, attempts, seconds, slots, nodes, host, devices, locks }) {
  return [(nodes || host) && `on ${(nodes || [host]).join(", ")}`, slots > 1 && plural(slots, "slot"), ...devices,
    ...locks.map((lock) => `lock ${lock}`), isBatch && `in a batch of ${whole(attempts.length)}, ${duration(seconds)}`]
    .filter(Boolean).map((words) => ` · ${words}`);
}

/** Ten thousand bars are a few paths, and the one under the pointer is found by arithmetic. */
class Timeline {
  constructor(report, { rows, jobs, end }, chain, readout) {
    Object.assign(this, { report, rows, end, chain, readout, zoom: 1 });
    this.bars = jobs.flatMap((job) => job.bars);
    this.pieces = this.bars.flatMap(piecesOf);
    this.piecesByRow = rows.map((row) => row.bars.flatMap(piecesOf));
    this.pitch = Math.max(3, Math.min(30, Math.floor(520 / rows.length)));
    this.height = this.pitch * rows.length + AXIS_HEIGHT;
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

  /** Of a piece, or of a whole bar. A batch's cases lie within its outline. */
  box({ job, row, rows, attempt, start = job.start, seconds = job.seconds }) {
    const gap = this.pitch > 10 ? (attempt && job.isBatch ? Math.min(7, this.pitch / 3) : 3) : 0.5;
    const scale = (this.room * this.zoom - 4) / this.end;
    const width = scale * seconds;
    return {
      x: 2 + scale * start,
      y: this.pitch * row + gap,
      width: Math.max(1, width > 4 ? width - 1 : width),
      height: this.pitch * rows - 2 * gap,
    };
  }

  outline(shapes) {
    return shapes.map((shape) => {
      const { x, y, width, height } = this.box(shape);
      return `M${x.toFixed(1)} ${y}h${width.toFixed(1)}v${height}h${-width.toFixed(1)}z`;
    }).join("");
  }

  path(kind, shapes) {
    return shapes.length > 0 && svg(`path.${kind}`, { d: this.outline(shapes) });
  }

  startsNode(row) {
    return !row || this.rows[row - 1].host !== this.rows[row].host;
  }

  drawNames() {
    const hasNodes = this.rows.some((row) => row.host !== this.rows[0].host);
    let free = 0;
    const names = this.rows.map(({ host, name }, row) => {
      const y = this.pitch * (row + 0.5) + 4;
      const startsNode = hasNodes && this.startsNode(row);
      const fits = name && y >= free && (startsNode || !hasNodes || this.pitch >= 13);
      free = fits ? y + 13 : free;
      const short = (text) => (text.length > 20 ? `${text.slice(0, 8)}…${text.slice(-11)}` : text);
      return fits && { y, node: startsNode ? `${short(host)} · ` : "", name: short(name) };
    }).filter(Boolean);
    const width = 10 + 6.5 * greatest(names, ({ node, name }) => node.length + name.length);
    return svg("svg.names", { width, "height": this.height, "aria-hidden": "true" },
      names.map(({ y, node, name }) =>
        svg("text", { "x": width - 8, y, "text-anchor": "end" }, svg("tspan.node", {}, node), name)));
  }

  drawGround(width) {
    const bottom = this.height - AXIS_HEIGHT;
    const marks = ticks(this.end, width / 110, duration).map((time) => {
      const x = 2 + (width - 4) * time / this.end;
      return x < width - 45 && [svg("line.grid", { x1: x, x2: x, y1: 0, y2: bottom + 14 }),
        svg("text", { x: x + 4, y: bottom + 14 }, duration(time))];
    });
    return [this.rows.map(({ device }, row) => [
      device && svg("rect.device-row", { width, y: row * this.pitch, height: this.pitch }),
      row > 0 && this.startsNode(row) &&
        svg("line.zero", { x1: 0, x2: width, y1: row * this.pitch, y2: row * this.pitch })]), marks];
  }

  drawBars() {
    const inChain = new Set(this.chain.map(({ job }) => job));
    const toneOf = ({ attempt, job, device }) => {
      const { tone } = STATUSES[attempt.status];
      return tone !== "good" ? tone : device ? "device" : inChain.has(job) ? "chained" : tone;
    };
    const delays = this.bars.filter(({ job }) => job.delay)
      .map((bar) => ({ ...bar, start: bar.job.start - bar.job.delay, seconds: bar.job.delay }));
    return [this.path("delay", delays), this.path("batch", this.bars.filter(({ job }) => job.isBatch)),
      ["quiet", "good", "device", "chained", "warn", "bad"].map((tone) =>
        this.path(`bars.${tone}`, this.pieces.filter((piece) => toneOf(piece) === tone)))];
  }

  /* Links from each bar to the next, and outlines. Around thin bars they would hide the rest. */
  drawChain() {
    const LEAST_WIDTH = 6;
    const isWide = (bar) => this.box(bar).width >= LEAST_WIDTH;
    const links = this.chain.filter(({ job, cause }) => cause && isWide(job.bars[0])).map(({ job, cause }) => {
      const [from, to] = [this.box(cause.bars[0]), this.box(job.bars[0])];
      return `M${(from.x + from.width).toFixed(1)} ${from.y + from.height / 2}H${to.x.toFixed(1)}` +
        `V${to.y + to.height / 2}`;
    });
    const bars = this.chain.flatMap(({ job }) => job.bars).filter((bar) => !bar.device && isWide(bar));
    return [svg("path.chain-links", { d: links.join("") }), this.path("chain", bars)];
  }

  drawLabel(bar) {
    const { x, y, width, height } = this.box(bar);
    const { isBatch, attempts } = bar.job;
    const room = Math.floor((width - 8) / 6.7);
    const name = room >= 5 && height >= 13 &&
      [...(isBatch ? `batch of ${whole(attempts.length)}` : visible(attempts[0].id))];
    return name && !(isBatch && name.length > room) && svg("text.bar-label", { x: x + 4, y: y + height / 2 + 4 },
      name.length > room ? `…${name.slice(1 - room).join("")}` : name.join(""));
  }

  draw() {
    const width = this.room * this.zoom;
    const stripes = svg("pattern",
      { id: "stripes", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svg("rect.stripe-ground", { width: 6, height: 6 }), svg("rect.stripe", { width: 2, height: 6 }));
    const [links, outlines] = this.drawChain();
    const picture = svg("svg", {
      width, "height": this.height, "aria-hidden": "true",
      "mousemove": (event) => this.point(...this.under(picture, event)),
      "click": (event) => this.open(...this.under(picture, event)),
    }, stripes, this.drawGround(width), links, this.drawBars(), outlines,
    this.bars.map((bar) => this.drawLabel(bar)), this.pointer);
    this.point(this.pointed, this.row);
    return fill(this.scroller, picture);
  }

  nearest(row, x) {
    const distance = (piece) => {
      const box = this.box(piece);
      return Math.max(0, box.x - x, x - box.x - box.width);
    };
    const pieces = this.piecesByRow[row] || [];
    const piece = pieces.reduce((best, one) => (distance(one) < distance(best) ? one : best), pieces[0]);
    return { piece, distance: piece && distance(piece) };
  }

  under(picture, event) {
    const { left, top } = picture.getBoundingClientRect();
    const row = Math.floor((event.clientY - top) / this.pitch);
    const { piece, distance } = this.nearest(row, event.clientX - left);
    return [distance < 4 ? piece : undefined, row];
  }

  point(piece, row) {
    Object.assign(this, { pointed: piece, row });
    const { attempt, job } = piece || {};
    const everywhere = piece ? job.bars.flatMap(piecesOf).filter((one) => one.attempt === attempt) : [];
    const waited = piece && waitWords(this.report, job);
    this.pointer.setAttribute("d", this.outline(everywhere));
    this.scroller.style.cursor = piece ? "pointer" : "";
    fill(this.readout, piece
      ? [badge(attempt.status), " ", html("span.name", {}, attempt.id),
        ` ${duration(attempt.seconds)}, from ${duration(piece.start)}`,
        html("span.faint", {}, holdingWords(job), waited && [" · waited for ", waited])]
      : html("span.faint", {}, "Point at a bar, or use the arrow keys, to see what it waited for."));
  }

  open(piece) {
    if (piece) {
      location.hash = testLink(piece.attempt).hash;
    }
  }

  press(event) {
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (event.key === "Enter") {
      this.open(this.pointed);
    } else if (step) {
      event.preventDefault();
      const [piece, row] = this.pointed ? this.neighbour(step) : [this.pieces[0], this.pieces[0].row];
      if (piece) {
        this.point(piece, row);
        this.scroller.scrollLeft = this.box(piece).x - this.room / 2;
      }
    }
  }

  /* Up and down pass over idle rows, and over the other rows of a wide test. */
  neighbour([down, right]) {
    const pieces = this.piecesByRow[this.row];
    for (let row = this.row + down; down && this.rows[row]; row += down) {
      const { piece } = this.nearest(row, this.box(this.pointed).x + 1);
      if (piece && piece !== this.pointed) {
        return [piece, row];
      }
    }
    return [pieces[pieces.indexOf(this.pointed) + right], this.row];
  }

  scale(factor) {
    const zoom = Math.max(1, Math.min(64, this.zoom * factor));
    const middle = (this.scroller.scrollLeft + this.room / 2) * zoom / this.zoom;
    this.zoom = zoom;
    this.draw().scrollLeft = middle - this.room / 2;
  }
}

/** Of just what this run's picture has. */
function timelineLegend({ jobs }, chain) {
  const hasTone = (tone) => jobs.some((job) => job.attempts.some(({ status }) => STATUSES[status].tone === tone));
  const keys = [
    [chain.length, "chained", "the chain"], [hasTone("good"), "good", "passed"], [hasTone("warn"), "warn", "flaky"],
    [hasTone("bad"), "bad", "failed or interrupted"], [hasTone("quiet"), "quiet", "skipped"],
    [jobs.some((job) => job.isBatch), "batch", "one process, with its cases"],
    [jobs.some((job) => job.devices.length), "device", "a device in use"],
    [jobs.some((job) => job.delay), "delay", "waiting for the timing lock"],
  ];
  return html("ul.row.legend.faint", {}, keys.filter(([isShown]) => isShown).map(([, kind, words]) =>
    html("li", {}, html(`span.${kind}`, {}), words)));
}

/** The picture spans only the tests, so it must say when much of the run lies outside it. */
function outsideNote(report, { jobs: [first], end }) {
  const [LEAST_SECONDS, LEAST_SHARE] = [1, 0.1];
  const { seconds } = report.run;
  const waited = waitWords(report, first);
  return seconds - end > Math.max(LEAST_SECONDS, LEAST_SHARE * seconds) && html("p.outside", {},
    `The tests span only ${duration(end)} of the run's ${duration(seconds)}. `,
    `The first started after ${duration(first.origin)}`, waited && [", having waited for ", waited], ".");
}

function timelineCard(report) {
  const layout = !report.run.bench && layOut(report);
  if (!layout || !layout.jobs.length) {
    return false;
  }
  const { jobs, nodes, slots, end } = layout;
  const chain = findChain(report, layout);
  const readout = html("p.readout", { "aria-live": "polite" });
  const timeline = new Timeline(report, layout, chain, readout);
  const busy = sum(jobs, (job) => job.seconds * job.slots);
  const zoom = (sign, factor, label) =>
    html("button", { "aria-label": label, "click": () => timeline.scale(factor) }, sign);
  return card("timeline", "Timeline",
    html("span.row", {}, `${plural(slots, "slot")}${nodes.length > 1 ? ` on ${whole(nodes.length)} nodes` : ""}, ` +
      `${percent(Math.min(busy, end * slots), end * slots)} busy`, zoom("−", 0.5, "Zoom out"), zoom("+", 2, "Zoom in")),
    outsideNote(report, layout), timelineLegend(layout, chain), timeline.element, readout,
    adviceList(report, layout, chain), chainTable(report, chain));
}
