/* One file of the project, with what ran and what was found at each line. */
/* global html, fill, block, table, facts, tag, testLink, plural, whole, percent */
/* exported fileLink, markBadge, markText, shareOf, fileListing */

/** A link if the page has the file's text. */
function fileLink({ source }, path, line, text) {
  const file = source.byPath.get(path);
  const href = `#file=${encodeURIComponent(path)}${line ? `&line=${line}` : ""}`;
  const label = text || (line ? `${path}:${line}` : path);
  return file && file.source ? html("a.name", { href }, label) : html("span.name", {}, label);
}

function toneOf(mark) {
  return mark.error || mark.test ? "bad" : "warn";
}

function markBadge(mark) {
  return html(`span.badge.${toneOf(mark)}`, {},
    mark.test ? "✕ finding" : mark.error ? "✕ error" : mark.isNew ? "! new warning" : "! warning");
}

/** Without the place and the kind, which the page shows in its own way. */
function markText(mark) {
  return mark.test ? mark.text
    : mark.text.trim().replace(/^.*?[:(]\d+([:,]\d+)?\)?: ((fatal )?error: |warning: )?/, "");
}

function shareOf([part, all]) {
  return all > 0 && `${whole(part)} of ${whole(all)}`;
}

function markNote(report, mark) {
  const test = report.byId.get(mark.test);
  return html(`div.mark.stack.tight.${toneOf(mark)}`, {},
    html("p", {}, markBadge(mark), " ", html("span.words", {}, markText(mark))),
    test && html("p.faint", {}, "in ", testLink(test),
      mark.tests > 1 && ` and ${plural(mark.tests - 1, "other test")}`),
    mark.stack && html("details", {}, html("summary.faint", {}, "Stack"), block(mark.stack)));
}

const COUNTS = new Intl.NumberFormat("en", { notation: "compact" });

function branchCell(counts) {
  const taken = counts.filter((count) => count > 0).length;
  return counts.length > 1 ? html(`span.branches${taken < counts.length ? ".toned.warn" : ""}`,
    { title: `branches taken: ${counts.map(whole).join(", ")} times` }, `${taken}/${counts.length}`)
    : html("span", {});
}

/** One for each line. */
function lineFacts(file) {
  const lines = file.source.map((text, i) =>
    ({ text, number: i + 1, count: file.counts[i] === undefined ? -1 : file.counts[i], branches: [], marks: [] }));
  const at = (number) => lines[Math.min(number, lines.length) - 1];
  file.branches.forEach(([number, counts]) => (at(number).branches = counts.filter((count) => count >= 0)));
  file.changed.forEach((number) => (at(number).isChanged = true));
  file.marks.forEach((mark) => at(mark.line).marks.push(mark));
  return lines;
}

function lineRow(report, { text, number, count, branches, marks, isChanged }) {
  const kind = count < 0 ? "" : !count ? ".missed" : branches.includes(0) ? ".partly" : ".ran";
  return [html(`div.line${kind}`, { id: `line-${number}`, tabindex: -1 },
    html("span.place", {}, number),
    html("span.changed", { title: isChanged && "changed" }, isChanged && "+"),
    html("span.count", { title: count > 999 && whole(count) }, count >= 0 && (count ? COUNTS.format(count) : "✕ 0")),
    branchCell(branches),
    html("code", {}, text)),
  marks.map((mark) => markNote(report, mark))];
}

/* The browser lays out only the parts of a long file that are in sight. */
function lineRows(report, lines) {
  const PART = 500;
  return Array.from({ length: Math.ceil(lines.length / PART) }, (_, i) =>
    html(lines.length > 4 * PART ? "div.deferred" : "div", {},
      lines.slice(i * PART, (i + 1) * PART).map((line) => lineRow(report, line))));
}

function functionsPart(report, file) {
  const never = file.functions.filter((one) => !one.calls).length;
  const sorted = [...file.functions].sort((a, b) => Math.sign(a.calls) - Math.sign(b.calls) || a.line - b.line);
  return sorted.length > 0 && html("details.functions", {},
    html("summary", {}, plural(sorted.length, "function"), never > 0 && `, ${whole(never)} never called`),
    table([["", "Function"], [".number.narrow", "Line"], [".number.narrow", "Calls"]], sorted, (one) =>
      [fileLink(report, file.path, one.line, one.name), one.line,
        one.calls ? whole(one.calls) : html("span.toned.bad", {}, "never")], 50));
}

/** The first line of each stretch that never ran, and each line with a mark. */
function stopsOf(lines) {
  const code = lines.filter((line) => line.count >= 0 || line.marks.length);
  return code.filter((line, i) => line.marks.length || (!line.count && (!i || code[i - 1].count)))
    .map((line) => line.number);
}

/** Returns {element, goTo(number), step(by)}. `close` is the button that leaves it. */
function fileListing(report, file, close) {
  const lines = lineFacts(file);
  const stops = stopsOf(lines);
  const body = fill(html("div.listing", {}), lineRows(report, lines));
  let current = 0;
  const goTo = (number) => {
    current = Math.min(number, lines.length);
    const row = body.querySelector(`#line-${current}`);
    body.querySelectorAll(".current").forEach((one) => one.classList.remove("current"));
    if (row) {
      row.classList.add("current");
      row.focus({ preventScroll: true });
      row.scrollIntoView({ block: "center" });
    }
  };
  const step = (by) => goTo(by > 0 ? stops.find((stop) => stop > current) || stops[0]
    : stops.filter((stop) => stop < current).pop() || stops[stops.length - 1]);
  const arrow = (text, label, by) => stops.length > 0 &&
    html("button", { "aria-label": label, "title": label, "click": () => step(by) }, text);
  const { coverage, totals } = file;
  const element = html("div.stack.file", {},
    html("div.row.spread.heading", {}, html("h2", { id: "test-name", tabindex: -1 }, file.path),
      html("div.row", {},
        arrow("↑", "Previous mark or missed line", -1), arrow("↓", "Next mark or missed line", 1), close)),
    coverage && facts([
      ["Lines run", `${shareOf([coverage.covered, coverage.lines])}, ${percent(coverage.covered, coverage.lines)}`],
      ["Functions called", shareOf(totals.functions)], ["Branches taken", shareOf(totals.branches)],
      ["Changed lines run", shareOf([file.changed_code - file.changed_missed, file.changed_code])]]),
    functionsPart(report, file),
    coverage && html("p.faint.legend", {}, "Key: ", tag("✕ never ran", "bad"), tag("a branch not taken", "warn"),
      tag("times run", "good"), file.changed.length > 0 && tag("+ changed", "plain")),
    body);
  return { element, goTo, step };
}
