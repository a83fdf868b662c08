/* The sections on the project's files: what is new in them, what checkers found, and coverage. */
/* global html, fill, card, table, meter, list, since, tag, testLink, plural, whole, percent, sum, fileLink,
   markBadge, markText, shareOf */
/* exported newInSourceCard, newInSourceTally, findingsCard, coverageCard, coverageTally, leftOutCard */

function markItem(report, mark) {
  const test = report.byId.get(mark.test);
  return html("li", {}, markBadge(mark), " ", mark.file && fileLink(report, mark.file, mark.line),
    test && [html("span.faint", {}, " in "), testLink(test)],
    html("p.reason", {}, markText(mark)));
}

/** [first, last] of each stretch of changed lines that never ran. */
function missedChanges({ changed = [], counts }) {
  const stretches = [];
  for (const line of changed.filter((number) => counts[number - 1] === 0)) {
    const last = stretches[stretches.length - 1];
    if (last && counts.slice(last[1], line - 1).every((count) => count < 0)) {
      last[1] = line;
    } else {
      stretches.push([line, line]);
    }
  }
  return stretches;
}

function missedItem(report, file) {
  const MOST = 8;
  const stretches = missedChanges(file);
  return html("li", {}, fileLink(report, file.path, stretches.length && stretches[0][0], file.path), " ",
    html("span.faint", {}, plural(file.changed_missed, "line"), stretches.length > 0 && ": "),
    stretches.slice(0, MOST).map(([first, last], i) =>
      [i > 0 && ", ", fileLink(report, file.path, first, first < last ? `${first}–${last}` : `${first}`)]),
    stretches.length > MOST && ", …");
}

function newInSourceTally({ source }) {
  const missed = sum(source.files, (file) => file.changed_missed);
  return [source.newWarnings.length && plural(source.newWarnings.length, "new warning"),
    missed && `${plural(missed, "changed line")} never ran`];
}

function newWarningsCard(report) {
  const { newWarnings, old_warnings: old, old_warning_count: oldCount } = report.source;
  return newWarnings.length > 0 && card("new-warnings", `New warnings (${whole(newWarnings.length)})`,
    since(report.reference), list(newWarnings, (mark) => markItem(report, mark), 2),
    oldCount > old.length && html("p.faint", {},
      `That run listed only ${whole(old.length)} of its ${whole(oldCount)} warnings, so some of these may be old.`));
}

function untestedCard(report) {
  const files = report.source.files.filter((file) => file.changed_missed)
    .sort((a, b) => b.changed_missed - a.changed_missed);
  return files.length > 0 && card("untested",
    `Changed lines that no test ran (${whole(sum(files, (file) => file.changed_missed))})`,
    since(report.reference), list(files, (file) => missedItem(report, file), 3));
}

function newInSourceCard(report) {
  const cards = [newWarningsCard(report), untestedCard(report)].filter(Boolean);
  return cards.length > 0 && html("div.columns", {}, cards);
}

function findingsCard(report) {
  const { findings, found } = report.source;
  return found > 0 && card("findings", `Findings (${whole(found)})`, "of sanitizers and memory checkers",
    list(findings, (mark) => markItem(report, mark), 5),
    found > findings.length && html("p.faint", {}, `The page has only the first ${whole(findings.length)}.`));
}

const COVERAGE_ORDERS = {
  "most lines missed": (a, b) => (b.lines - b.covered) - (a.lines - a.covered),
  "lowest share": (a, b) => a.covered * b.lines - b.covered * a.lines,
  "path": (a, b) => (a.path < b.path ? -1 : 1),
};

function coverageTally({ stages }) {
  const files = stages.flatMap((stage) => stage.coverage || []);
  const [lines, covered] = [sum(files, (file) => file.lines), sum(files, (file) => file.covered)];
  const bound = stages.some((stage) => stage.is_lower_bound) ? "at least " : "";
  return files.length > 0 && `${bound}${percent(covered, lines)} of ${plural(lines, "line")}`;
}

function otherTallies({ source, reference }) {
  const share = (kind) => shareOf([0, 1].map((i) => sum(source.files, (file) => file.totals[kind][i])));
  const changed = sum(source.files, (file) => file.changed_code);
  const ran = changed - sum(source.files, (file) => file.changed_missed);
  return [share("functions") && `${share("functions")} functions were called.`,
    share("branches") && `${share("branches")} branches were taken.`,
    source.knows_changes ? (changed ? `${shareOf([ran, changed])} changed lines ran.` : "No line of code has changed.")
      : reference.kind && "Changed lines are not known: neither the earlier run's sources nor its commit is at hand.",
  ].filter(Boolean).join(" ");
}

function coverageCard(report) {
  const rows = report.stages.flatMap((stage) => stage.coverage || []);
  const kinds = ["Functions", "Branches"].filter((kind) =>
    report.source.files.some((file) => file.totals[kind.toLowerCase()][1]));
  const columns = [["", "File"], [".wide.roomy", ""], [".number.narrow", "Ran"], [".number.narrow", "Missed"],
    ...["Lines", ...kinds].map((title) => [".number.narrow.roomy", title])];
  const cellsOf = (row) => {
    const { totals, marks, changed_code: changed } = report.source.byPath.get(row.path);
    return [[fileLink(report, row.path), changed > 0 && tag("changed", "plain"),
      marks.length > 0 && tag(plural(marks.length, "mark"), "warn")],
    meter(row.lines && row.covered / row.lines, "plain"), percent(row.covered, row.lines),
    whole(row.lines - row.covered), whole(row.lines), ...kinds.map((kind) => shareOf(totals[kind.toLowerCase()]))];
  };
  const body = html("div.stack", {});
  const order = html("select", { change: show }, Object.keys(COVERAGE_ORDERS).map((name) => html("option", {}, name)));
  const search = html("input",
    { "type": "search", "aria-label": "Search files", "placeholder": "Search files", "input": show });
  function show() {
    const chosen = rows.filter((row) => row.path.toLowerCase().includes(search.value.toLowerCase()));
    fill(body, table(columns, chosen.sort(COVERAGE_ORDERS[order.value]), cellsOf, 15));
  }
  show();
  return rows.length > 0 && card("coverage", "Coverage",
    html("span.row", {}, rows.length > 15 && search, html("label", {}, "Sort by ", order)),
    html("div", {}, html("p.lede", {}, html("b", {}, coverageTally(report)), ` in ${plural(rows.length, "file")} ran`),
      html("p.faint", {}, otherTallies(report))),
    body);
}

function leftOutCard({ source }) {
  const files = source.files.filter((file) => file.left_out);
  return files.length > 0 && card("omitted", `Source that is not in this page (${whole(files.length)})`, "",
    list(files, (file) =>
      html("li", {}, html("span.name", {}, file.path), html("span.faint", {}, `: ${file.left_out}`)), 3));
}
