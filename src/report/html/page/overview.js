/* The first screen: the verdict, what newly broke, and what got slower. */
/* global html, card, block, facts, growingList, STATUSES, CHANGES, badge, tag, testLink, plural, whole,
   duration, size, change, commitOf, timeOf, shellLine, lastLines, isFailure, growth, sparkline,
   benchTally, coverageTally, newInSourceCard, newInSourceTally, movedCard, driftCard, ignoredCard */
/* exported overview, runName, list, since */

const VERDICTS = {
  "PASSED": { mark: "✓", tone: "good" },
  "NO WORSE": { mark: "✓", tone: "good" },
  "INCONCLUSIVE": { mark: "?", tone: "warn" },
  "INCOMPLETE": { mark: "!", tone: "bad" },
  "INTERRUPTED": { mark: "!", tone: "bad" },
};

function runName({ run }) {
  const folders = (run.suites || []).map((path) => path.split("/").pop());
  return run.name || (run.build && run.build.name) || folders.join(", ");
}

/** The tests that fail the run. Of a bench, not those that its table already shows as slower. */
function failures({ tests, comparisons }) {
  const slower = new Set((comparisons || []).filter((row) => row.verdict === "slower").map((row) => row.id));
  return tests.filter((test) => test.fails_run && test.status !== "not_run" && !slower.has(test.id));
}

/** What became of the tests, where the verdict alone would leave a question. */
function testTally({ run, tests, summary, reference, verdict }) {
  const count = (wanted) => tests.filter(wanted).length;
  const failed = count((test) => isFailure(test) && test.status !== "not_run");
  const broke = count((test) => test.change === "broke" && isFailure(test) && test.status !== "not_run");
  const dropped = count((test) => test.change === "broke" && test.status === "skip");
  const changed = count((test) => test.change === "changed");
  const fixed = count((test) => test.change === "fixed");
  const all = plural(tests.length, "test");
  return [
    !tests.length ? "no tests ran" : failed ? `${whole(failed)} of ${all} failed` : all,
    reference.kind && failed && (broke ? `${whole(broke)} newly broke` : !changed && "as before"),
    changed && `${whole(changed)} in another way than before`,
    verdict === "PASSED" && failed && "excused by the baseline",
    fixed && `${whole(fixed)} fixed`,
    summary.skip && `${whole(summary.skip)} skipped${dropped ? `, of which ${whole(dropped)} passed before` : ""}`,
    run.shard && `shard ${run.shard.replace("/", " of ")}`,
  ];
}

function lede(report) {
  const { run, tests, stages, verdict } = report;
  const stage = stages.find((one) => one.fails_run && (one.stage !== "test" || !tests.length));
  const missing = run.missing || [];
  return [
    run.signal && `ended by ${run.signal}`,
    verdict === "INCOMPLETE" && !run.problems && !run.signal && "the run did not reach its end",
    stage && `the stage ${stage.id} did not succeed`,
    ...(run.bench ? [benchTally(report)] : stage && !tests.length ? [] : testTally(report)),
    run.bench && failures(report).length && `${plural(failures(report).length, "test")} failed`,
    report.summary.not_run && `${whole(report.summary.not_run)} did not run`,
    ...newInSourceTally(report),
    missing.length && `${whole(missing.length)} missing`,
    run.problems && `${plural(run.problems.length, "problem")} outside the tests`,
  ].filter(Boolean).join(" · ");
}

function statusShares({ summary }) {
  const present = Object.keys(STATUSES).filter((status) => summary[status]);
  return present.length > 0 && [
    html("div.shares", { "aria-hidden": "true" }, present.map((status) =>
      html(`span.${STATUSES[status].tone}`, { style: { flexGrow: summary[status] } }))),
    html("div.row", {}, present.map((status) =>
      html(`a.badge.${STATUSES[status].tone}`, { href: `#show=${status}` },
        `${STATUSES[status].mark} ${whole(summary[status])} ${status}`))),
  ];
}

function verdictCard(report) {
  const { run, verdict } = report;
  const { mark, tone } = VERDICTS[verdict] || { mark: "✕", tone: "bad" };
  const build = run.build || {};
  return html(`header.card.stack.verdict.${tone}`, {},
    html("div.row", {},
      html("h1", {}, html("span", { "aria-hidden": "true" }, mark), verdict),
      html("p.lede", {}, lede(report))),
    !run.bench && statusShares(report),
    facts([
      ["Name", runName(report)], ["Started", timeOf(run)], ["Took", duration(run.seconds)],
      ["Commit", run.commit && [html("code", {}, commitOf(run)), run.branch && ` on ${run.branch}`]],
      ["Host", run.host], ["Jobs", !run.bench && run.jobs], ["Shard", run.shard],
      ["Selection", shellLine(run.selection || [])], ["Checker", run.checker],
      ["Coverage", coverageTally(report) && html("a", { href: "#coverage" }, coverageTally(report))],
      ["Ignored", (run.ignored || []).length && html("a", { href: "#ignored" }, plural(run.ignored.length, "setting"))],
      ["Compiler", [build.compiler, build.compiler_version].filter(Boolean).join(" ")],
    ]));
}

function list(items, render, first) {
  const parent = html("ul.items", {});
  const more = growingList(parent, items, render, first);
  return items.length > 0 && [parent, more];
}

function troubleCard({ run, reference, history, drift }) {
  const troubles = [
    ...(run.problems || []),
    ...(run.losses || []),
    ...(run.batch_notes || []),
    reference.trouble && `The baseline cannot be read now, so its times are not shown: ${reference.trouble}`,
    drift && drift.trouble && `Drift is not shown: ${drift.trouble}`,
    history && history.lacks_values && "Only the first 100,000 earlier measurements are shown.",
    history && history.trouble && `Earlier runs are not shown: ${history.trouble}`,
  ].filter(Boolean);
  return troubles.length > 0 && card("problems", "Problems", "",
    list(troubles, (text) => html("li", {}, html(`p.callout.${run.problems ? "bad" : "warn"}`, {}, text)), 5));
}

function since({ kind, id, name, started, commit, dirty }) {
  const which = { baseline: "the baseline", previous: "the last comparable run", compare: "the old run" }[kind];
  const mark = name || commitOf({ commit, dirty }) || timeOf({ started }) || id;
  return html("span", { title: id }, `since ${which} (${mark})`);
}

function failureItem(test, withOutput) {
  const output = withOutput && lastLines(test.output || "", 3);
  const before = test.isNew ? "new test" : test.old && `before: ${test.old.status}`;
  return html("li.stack.tight", {},
    html("div", {}, badge(test.status), " ", testLink(test), before && tag(before, "quiet"),
      html("p.reason", {}, test.reason)),
    output && block(output));
}

/** A line of links to the other things that changed. */
function otherChanges({ tests, run, reference }) {
  const links = ["changed", "known", "skipped", "fixed"].map((name) => {
    const count = tests.filter((test) => test.change === name).length;
    return count > 0 && html(`a.badge.${CHANGES[name].tone}`, { href: `#show=${name}` },
      `${whole(count)} ${CHANGES[name].word}`);
  }).filter(Boolean);
  const missing = run.missing || reference.missing || [];
  const fixed = tests.filter((test) => test.change === "fixed");
  return [
    links.length > 0 && html("div.row", {}, links),
    fixed.length > 0 && html("p.faint.fixed", {}, "Fixed: ",
      fixed.slice(0, 3).map((test, i) => [i > 0 && ", ", testLink(test)]),
      fixed.length > 3 && ", …"),
    missing.length > 0 && html("details", { open: Boolean(run.fail_on_missing) },
      html("summary", {}, `${plural(missing.length, "test")} missing`,
        run.fail_on_missing && ", which fails the run"),
      list(missing, (id) => html("li.name", {}, id), 5)),
  ];
}

/** Causes come before their consequences, and before tests that are only skipped. */
function causesFirst(tests) {
  const rank = (test) => (test.secondary ? 2 : test.status === "skip" ? 1 : 0);
  return [...tests].sort((a, b) => rank(a) - rank(b));
}

/* An old failure is listed below the new ones, since without a baseline it still fails the run. */
function brokeCard(report) {
  const { reference, tests, run } = report;
  const ran = tests.filter((test) => test.status !== "not_run");
  const compares = reference.kind && !run.bench;
  const broke = causesFirst(compares ? ran.filter((test) => test.change === "broke") : failures(report));
  const still = causesFirst(ran.filter((test) => compares && isFailure(test) && test.change !== "broke"));
  const stopped = tests.find((test) => test.status === "not_run");
  if (!(tests.length || (run.missing || []).length) || (run.bench && !broke.length && !stopped)) {
    return false;
  }
  const quoted = broke.length + still.filter((test) => test.fails_run).length > 2 ? 1 : 2;
  return card("broke", `${compares ? "Newly broke" : "Failures"} (${whole(broke.length)})`,
    compares && since(reference),
    list(broke, (test, i) => failureItem(test, i < quoted), 4) ||
      html("p.faint", {}, `No test ${stopped ? "that ran " : ""}${compares ? "newly broke" : "failed"}.`),
    still.length > 0 && [html("h3", {}, `Still failing (${whole(still.length)})`),
      list(still, (test, i) => failureItem(test, broke.length + i < quoted), broke.length ? 1 : 4)],
    stopped && html("p.callout.bad", {},
      `${plural(report.summary.not_run, "test")} did not run to the end: `, stopped.reason),
    otherChanges(report));
}

function growthItem({ test, metric, ratio, timesReached }) {
  const format = metric === "peak_memory" ? size : duration;
  return html("li.cost", {},
    html("div", {}, testLink(test),
      html("p.faint", {}, metric === "gpu_seconds" && "GPU time ",
        `${format(test.old[metric])} → ${format(test[metric])}`,
        timesReached > 0 && `; as high in ${timesReached} of ${test.past.length} before`)),
    sparkline(test, metric),
    html(`span.number.toned.${timesReached ? "quiet" : "warn"}`, {}, "▲ ", change(ratio)));
}

/* What no earlier run reached is the least likely to be noise, and comes first. */
function growths(tests, metric) {
  return tests.map((test) => growth(test, metric)).filter(Boolean).sort((a, b) =>
    Math.sign(a.timesReached) - Math.sign(b.timesReached) || b.by - a.by);
}

function slowestCard({ tests, reference }) {
  const timed = tests.filter((test) => test.seconds !== undefined).sort((a, b) => b.seconds - a.seconds);
  return timed.length > 0 && card("slower", "Slowest", !reference.kind && "no earlier run to compare with",
    list(timed.slice(0, 5), (test) => html("li.cost", {}, testLink(test), sparkline(test, "seconds"),
      html("span.number", {}, duration(test.seconds))), 5));
}

function slowerCard(report) {
  if (!report.reference.tests) {
    return slowestCard(report);
  }
  const onGpu = growths(report.tests, "gpu_seconds");
  const slower = [...onGpu,
    ...growths(report.tests, "seconds").filter(({ test }) => !growth(test, "gpu_seconds"))];
  const [jobsBefore, jobs] = [report.reference.jobs, report.run.jobs];
  const larger = growths(report.tests, "peak_memory");
  return card("slower", `Got slower (${whole(slower.length)})`, "single samples; tare bench gives a verdict",
    slower.length > 0 && jobsBefore > 0 && jobs > jobsBefore && html("p.callout.warn", {},
      `${whole(jobs)} tests ran at a time, and ${whole(jobsBefore)} before, which alone may slow each.`),
    list(slower, growthItem, 4) || html("p.faint", {}, "No test that passed took 10% and 10 ms longer."),
    larger.length > 0 && [html("h3", {}, `Needs more memory (${whole(larger.length)})`),
      list(larger, growthItem, 2)]);
}

/** `urgent` are cards that belong right below the verdict. */
function overview(report, urgent) {
  if (report.run.bench) {
    return [verdictCard(report), troubleCard(report), brokeCard(report), urgent, ignoredCard(report)];
  }
  const cards = [brokeCard(report), slowerCard(report)].filter(Boolean);
  const trends = [movedCard(report), driftCard(report)].filter(Boolean);
  return [verdictCard(report), troubleCard(report), urgent, newInSourceCard(report),
    [cards, trends].map((row) => row.length > 0 && html("div.columns", {}, row)), ignoredCard(report)];
}
