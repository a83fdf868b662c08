/* Measurements with their history, drift, and the settings that tare did not honour. */
/* global html, card, table, list, since, sparkline, tag, testLink, plural, whole, brief, duration, size, change */
/* exported measurementTable, movedCard, driftCard, ignoredCard, movedOf */

/** The measurements that moved since the reference, each with its `baseline`. */
function movedOf(test) {
  const measurements = test.old ? test.old.moved : test.measurements;
  return (measurements || []).filter((one) => one.baseline !== undefined);
}

function valueLine(test, { name, value }) {
  const past = (test.values && test.values.get(name)) || [];
  const least = past.reduce((low, one) => Math.min(low, one), Math.min(0, Number(value)));
  const point = (number) => ({ status: "pass", value: number - least });
  return past.length > 0 && Number.isFinite(Number(value)) &&
    html("span.history", { title: `before: ${past.slice(-20).map(brief).join(", ")}` },
      sparkline({ ...point(Number(value)), past: past.map(point) }, "value"));
}

function moveOf({ value, baseline }, better) {
  if (!String(value).trim() || !Number.isFinite(Number(value))) {
    return html("span.number.toned.warn", {}, "no number");
  }
  const isBetter = (Number(value) > Number(baseline)) === (better === "higher");
  return html(`span.number.toned.${!better ? "quiet" : isBetter ? "good" : "warn"}`, {},
    Number(value) > Number(baseline) ? "▲ " : "▼ ", value > 0 && baseline > 0 && change(value / baseline),
    better && (isBetter ? " better" : " worse"));
}

function withUnit(value, unit) {
  return unit ? `${value} ${unit}` : value;
}

function measurementTable(test) {
  const moved = new Map(movedOf(test).map((one) => [one.name, one]));
  const columns = [["", "Name"], ["", "Value"], [".narrow.roomy", test.values && "Across runs"],
    [".number.narrow", moved.size > 0 && "Moved"]];
  return table(columns, test.measurements, (one) => {
    const move = moved.get(one.name);
    return [one.name, withUnit(one.value, one.unit), valueLine(test, one),
      move && [moveOf(move, one.better), html("p.faint", {}, `from ${move.baseline}`)]];
  }, 10);
}

function movedCard({ tests, reference }) {
  const moves = tests.flatMap((test) => movedOf(test).map((move) => ({ test, move })));
  const sizeOf = ({ move }) => Math.abs(move.value / move.baseline - 1) || Number.MAX_VALUE;
  const item = ({ test, move }) => {
    const { unit, better } = test.measurements.find((one) => one.name === move.name);
    return html("li.cost", {},
      html("div", {}, testLink(test),
        html("p.faint", {}, `${move.name}: ${move.baseline} → ${withUnit(move.value, unit)}`)),
      valueLine(test, move) || html("span", {}), moveOf(move, better));
  };
  return moves.length > 0 && card("moved", `Measurements that moved (${whole(moves.length)})`, since(reference),
    list(moves.sort((a, b) => sizeOf(b) - sizeOf(a)), item, 3));
}

const COSTS = new Map([["seconds", ["time", duration]], ["cpu_seconds", ["CPU time", duration]],
  ["gpu_seconds", ["GPU time", duration]], ["peak_memory", ["peak memory", size]]]);

function driftStart({ good_commit: good, bad_commit: bad, good_run: after, bad_run: by }) {
  if (!good || !bad) {
    return `after the run ${after}, by ${by}`;
  }
  return good === bad ? ["at ", html("code", {}, bad.slice(0, 8)), ", with no new commit to explain it"]
    : ["in the commits ", html("code", {}, `${good.slice(0, 8)}..${bad.slice(0, 8)}`)];
}

function driftCard({ drift, byId }) {
  const item = (one) => {
    const [name, format] = COSTS.get(one.metric) || [one.metric, brief];
    const test = byId.get(one.id);
    return html("li.cost", {},
      html("div", {}, test ? testLink(test) : html("span.name", {}, one.id), tag(one.shape, "warn"),
        html("p.faint", {}, `${name}: ${format(one.old)} → ${format(one.new)} over ${one.runs} runs; it began `,
          driftStart(one))),
      html("span", {}), html("span.number.toned.warn", {}, one.ratio && change(one.ratio)));
  };
  const found = (drift && drift.drift) || [];
  return found.length > 0 && card("drift", `Drift (${whole(found.length)})`, "in the runs before this one",
    list(found, item, 3));
}

function ignoredCard({ run }) {
  const ignored = run.ignored || [];
  return ignored.length > 0 && card("ignored", `${plural(ignored.length, "setting")} that tare did not honour`,
    "--strict refuses them",
    list(ignored, ({ setting, place, reason }) => html("li", {}, html("b.name", {}, setting), " ",
      html("span.faint", {}, "at ", html("code", {}, place), reason && `: ${reason}`)), 3));
}
