/* The comparisons of `tare bench`, each as an interval beside the threshold. */
/* global html, svg, card, table, facts, whenSized, testLink, whole, brief, duration, size, change, greatest */
/* exported benchCard, benchTable, benchTally */

const TRENDS = {
  slower: { mark: "▲", tone: "bad" },
  inconclusive: { mark: "?", tone: "warn" },
  faster: { mark: "▼", tone: "good" },
  same: { mark: "=", tone: "quiet" },
};

function benchTally({ comparisons }) {
  return Object.keys(TRENDS)
    .map((trend) => [comparisons.filter((row) => row.verdict === trend).length, trend])
    .filter(([count]) => count).map(([count, trend]) => `${whole(count)} ${trend}`).join(", ");
}

/** Twice and half lie equally far from no change. The scale tightens away from the band, so that a
 *  large change leaves room for small ones. What is out of reach ends in an arrow. */
function intervalPicture(row, threshold, reach) {
  const { tone } = TRENDS[row.verdict];
  return whenSized(22, (width) => {
    const squeeze = (log) => Math.asinh(log / Math.max(2 * Math.log(1 + threshold), 0.02));
    const x = (ratio) =>
      width / 2 + (width / 2 - 6) * Math.max(-1, Math.min(1, squeeze(Math.log(ratio)) / squeeze(reach)));
    const [from, to] = [x(1 / (1 + threshold)), x(1 + threshold)];
    const end = (ratio) => {
      const past = Math.abs(Math.log(ratio)) > reach ? 5 * Math.sign(ratio - 1) : 0;
      return `M${x(ratio) - past} 6l${past} 5l${-past} 5`;
    };
    return svg("svg.interval", { width, height: 22, "aria-hidden": "true" },
      svg("rect.band", { x: from, width: to - from, y: 0, height: 22 }),
      svg("line.zero", { x1: x(1), x2: x(1), y1: 0, y2: 22 }),
      row.low !== undefined && svg(`path.whisker.${tone}`,
        { d: `M${x(row.low)} 11H${x(row.high)}${end(row.low)}${end(row.high)}` }),
      Math.abs(Math.log(row.ratio)) > reach
        ? svg(`path.dot.${tone}`, { d: `M${x(row.ratio)} 11l${-10 * Math.sign(row.ratio - 1)} -6v12z` })
        : svg(`circle.dot.${tone}`, { cx: x(row.ratio), cy: 11, r: 4 }));
  });
}

function instructionCount(count) {
  return count.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }).replace("B", "G");
}

function functionLine(part) {
  const place = [part.file, part.line].filter(Boolean).join(":");
  return html("p.faint", {}, "function ", html("code", {}, part.name), place && ` (${place})`,
    `: ${instructionCount(part.old)} → ${instructionCount(part.new)} instructions`);
}

function benchTable(report, rows, withNames) {
  const { threshold } = report.run.bench;
  const farthest = greatest(rows, (row) =>
    greatest([row.low, row.ratio, row.high], (ratio) => Math.abs(Math.log(ratio))));
  const reach = Math.max(Math.min(1.1 * farthest, Math.log(10)), 3 * Math.log(1 + threshold), 0.03);
  const columns = [["", "Comparison"], [".wide.centred", "Change is within"],
    [".number.narrow", "Change"], [".number.narrow.roomy", "Old"], [".number.narrow.roomy", "New"],
    [".number.narrow.roomy", "Pairs"]];
  const caption = html("p.faint", {}, "Each line spans the interval in which the true change lies, not the spread of ",
    `single runs. The band is the threshold, ±${brief(100 * threshold)}%.`);
  const comparisons = table(columns, rows, (row) => {
    const { mark, tone } = TRENDS[row.verdict];
    const format = { seconds: duration, bytes: size, instructions: instructionCount }[row.unit] || brief;
    const test = report.byId.get(row.id);
    const interval = row.low === undefined ? "too few pairs for an interval"
      : `${change(row.low)} to ${change(row.high)}`;
    return [
      [html(`span.badge.${tone}`, {}, `${mark} ${row.verdict}`), " ",
        withNames && [test ? testLink(test) : row.id, " "],
        html("span.faint", {}, row.title, row.better === "higher" && " (higher is better)"),
        row.advice && html("p.faint", {}, row.advice),
        (row.kernels || []).map((kernel) => html("p.faint", {}, "kernel ",
          html("code", {}, kernel.name), `: ${duration(kernel.old)} → ${duration(kernel.new)}`)),
        (row.functions || []).map(functionLine),
        (row.notes || []).map((note) => html("p.toned.warn", {}, note))],
      [intervalPicture(row, "threshold" in row ? row.threshold : threshold, reach),
        html("p.faint.centred", {}, interval)],
      html(`span.toned.${tone}`, {}, change(row.ratio)), format(row.old), format(row.new), row.pairs];
  }, 30);
  return [comparisons, caption];
}

function benchCard(report) {
  const { bench } = report.run;
  const skipped = report.tests.filter((test) => test.status === "skip");
  return bench && card("bench", "New against old", "medians of pairs that ran in turns",
    facts([["Old", html("code", {}, bench.old)], ["New", html("code", {}, bench.new)],
      ["Only in old", bench.only_old.join(", ")], ["Only in new", bench.only_new.join(", ")]]),
    report.comparisons.length ? benchTable(report, report.comparisons, true)
      : html("p.faint", {}, "Nothing was compared."),
    report.counting && html("p.faint", {}, report.counting),
    skipped.length > 0 && table([["", "Not compared"], ["", "Why"]], skipped,
      (test) => [testLink(test), test.reason], 5));
}
