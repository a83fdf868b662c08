/* The small pictures: a test across runs, a test from start to end, and GPU time by kernel. */
/* global html, svg, table, meter, whenSized, isFailure, duration, size, brief, whole, percent, sum,
   greatest, commitOf, timeOf */
/* exported ticks, limitOf, sparkline, historyCharts, sampleCharts, kernelTable */

/** About `count` round values from 0. The last is `most` or more. */
function ticks(most, count, format) {
  const unit = format === size ? 1024 ** Math.floor(Math.log2(Math.max(most, 1)) / 10)
    : format === duration && most >= 300 ? (most >= 4 * 3600 ? 3600 : 60) : 1;
  const rough = (most || 1) / unit / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = unit * power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

function pathThrough(points) {
  return points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");
}

/** A dot for a success, a cross for a failure. */
function marker(result, [x, y], radius, title) {
  const hint = title && svg("title", {}, title);
  const arm = 2 * radius;
  return isFailure(result)
    ? svg("path.cross.bad", { d: `M${x - radius} ${y - radius}l${arm} ${arm}m0 ${-arm}l${-arm} ${arm}` }, hint)
    : svg("circle.dot.plain", { cx: x, cy: y, r: radius }, hint);
}

function measuredPast(test, metric) {
  return [...test.past, test].filter((result) => result[metric] !== undefined);
}

function sparkline(test, metric) {
  const results = measuredPast(test, metric).slice(-20);
  if (results.length < 2 || test[metric] === undefined) {
    return html("span", {});
  }
  const most = greatest(results, (result) => result[metric]) || 1;
  const points = results.map((result, i) =>
    [2 + 76 * i / (results.length - 1), 18 - 16 * result[metric] / most]);
  return svg("svg", { width: 82, height: 20, "aria-hidden": "true" },
    svg("path.area", { d: `${pathThrough(points)}V19H2Z` }), svg("path.curve", { d: pathThrough(points) }),
    results.map((result, i) =>
      (result === test || isFailure(result)) && marker(result, points[i], 2.5)));
}

/** Axes from 0 to `most`, a budget's line, and what draw(x, y) makes; x takes 0 to 1. */
function plot({ title, summary, most, format, limit, ends, draw }) {
  const [height, left, top, bottom] = [150, 58, 14, 128];
  const levels = ticks(Math.max(most, limit ? limit.value : 0), 3, format);
  const y = (value) => bottom - (bottom - top) * value / levels[levels.length - 1];
  const picture = (width) => {
    const right = width - 8;
    const rule = (kind, value) => svg(kind, { x1: left, x2: right, y1: y(value), y2: y(value) });
    const label = `${title}: ${summary}${limit ? `; ${limit.label}` : ""}`;
    return svg("svg", { width, height, role: "img", "aria-label": label },
      levels.map((level) => [rule("line.grid", level),
        svg("text", { x: left - 8, y: y(level) + 4, "text-anchor": "end" }, level ? format(level) : 0)]),
      svg("text", { x: left, y: height - 4 }, ends[0]),
      svg("text", { x: right, y: height - 4, "text-anchor": "end" }, ends[1]),
      draw((share) => left + (right - left) * share, y),
      limit && [rule("line.limit", limit.value),
        svg("text.limit-label", { x: left + 4, y: y(limit.value) - 5 }, limit.label)]);
  };
  return html("figure", {}, html("figcaption", {}, title, " ", html("span.faint", {}, summary)),
    whenSized(height, picture));
}

/** A test's time is the sum over its command's runs, and its budget is for one of them. */
function limitOf({ budget }, metric, format) {
  if (!budget || !budget[metric]) {
    return undefined;
  }
  const runs = metric === "peak_memory" ? 1 : budget.runs || 1;
  const limit = budget[metric];
  /* A size that was written as 200MB would be hard to know again as 191 MiB. */
  const written = format === size && limit % 1e6 === 0 && limit % 2 ** 20 ? `${whole(limit / 1e6)} MB` : format(limit);
  return { value: limit * runs, label: `budget ${written}${runs > 1 ? ` × ${runs} runs` : ""}` };
}

function historyChart(test, title, metric, format) {
  const results = measuredPast(test, metric);
  const limit = limitOf(test, metric, format);
  if (results.length < (limit ? 1 : 2)) {
    return false;
  }
  const values = results.map((result) => result[metric]).sort((a, b) => a - b);
  const nameOf = ({ run }) => (run ? [timeOf(run), commitOf(run)].filter(Boolean).join(", ") : "this run");
  const draw = (x, y) => {
    const points = results.map((result, i) =>
      [x(results.length > 1 ? i / (results.length - 1) : 1), y(result[metric])]);
    return [svg("path.curve", { d: pathThrough(points) }), results.map((result, i) =>
      marker(result, points[i], result === test ? 4.5 : 3,
        `${nameOf(result)}: ${result.status}, ${format(result[metric])}`))];
  };
  const last = results[results.length - 1];
  return plot({
    title,
    summary: results.length > 1
      ? `${format(values[0])} to ${format(values[values.length - 1])} in ${results.length} runs`
      : format(values[0]),
    most: values[values.length - 1],
    format,
    limit,
    ends: [results.length > 1 && timeOf(results[0].run), last.run ? timeOf(last.run) : "this run"],
    draw,
  });
}

function historyCharts(test) {
  return [historyChart(test, "Time", "seconds", duration), historyChart(test, "GPU time", "gpu_seconds", duration),
    historyChart(test, "Peak memory", "peak_memory", size)].filter(Boolean);
}

/** Each of `spans` has a `value` that held from `from` to `to` seconds. */
function stepChart(title, spans, format, limit) {
  const end = spans[spans.length - 1].to;
  const most = greatest(spans, (span) => span.value);
  const draw = (x, y) => {
    const line = pathThrough(spans.flatMap(({ from, to, value }) =>
      [[x(from / end), y(value)], [x(to / end), y(value)]]));
    return [svg("path.area", { d: `${line}V${y(0)}H${x(0)}Z` }), svg("path.curve", { d: line })];
  };
  const summary = `at most ${format(most)}`;
  return plot({ title, summary, most: Math.max(most, 1), format, limit, ends: ["0", duration(end)], draw });
}

/* The kernel counts CPU time in ticks, so a shorter span would show load that was never there. */
function loadSpans(samples) {
  const SHORTEST = 0.08;
  const spans = [];
  let start = { seconds: 0, cpu_seconds: 0 };
  const last = samples[samples.length - 1];
  for (const sample of samples) {
    const length = sample.seconds - start.seconds;
    if (sample === last || (length >= SHORTEST && last.seconds - sample.seconds >= SHORTEST)) {
      const value = Math.max(0, sample.cpu_seconds - start.cpu_seconds) / length;
      spans.push({ from: start.seconds, to: sample.seconds, value });
      start = sample;
    }
  }
  return spans;
}

function sampleCharts(test) {
  const samples = (test.timeline || []).filter((sample) => sample.seconds > 0);
  if (samples.length < 2) {
    return [];
  }
  const held = samples.map((sample, i) =>
    ({ from: i ? samples[i - 1].seconds : 0, to: sample.seconds, value: sample.memory || 0 }));
  return [stepChart("CPU cores in use", loadSpans(samples), (cores) => brief(Number(cores.toFixed(2)))),
    stepChart("Memory", held, size, limitOf(test, "peak_memory", size))];
}

/** `more(kernel)` may add to a kernel's name. */
function kernelTable(kernels, more) {
  const total = sum(kernels, (kernel) => kernel.seconds);
  const columns = [["", "Kernel"], [".wide.roomy", ""], [".number.narrow", "Time"],
    [".number.narrow", "Share"], [".number.narrow", "Calls"]];
  const sorted = [...kernels].sort((a, b) => b.seconds - a.seconds);
  return table(columns, sorted, (kernel) => [
    [html("span.name", {}, kernel.name), more && more(kernel)],
    meter(total && kernel.seconds / total, "plain"),
    duration(kernel.seconds), percent(kernel.seconds, total), whole(kernel.calls || 0)], 10);
}
