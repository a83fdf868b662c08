/* The sections on a build's stages, its coverage, and the run's GPU time. */
/* global html, fill, card, block, table, meter, growingList, badge, tag, testLink, plural, whole, duration,
   percent, sum, isFailure, kernelTable, lastLines */
/* exported buildCard, coverageCard, coverageTally, gpuCard */

/** Of the lines before it, only those since the build tool's last word on its progress are shown. */
function diagnosticItem(diagnostic, isOpen) {
  const before = diagnostic.before.replace(/^[^]*^\[ *\d+(%|\/\d+)\] .*\n/m, "");
  const context = html("pre", { tabindex: 0 }, html("span.faint", {}, lastLines(before, 4)), before.trim() && "\n",
    html("b", {}, diagnostic.text.replace(/\n$/, "")), `\n${diagnostic.after}`.trimEnd());
  const place = `${diagnostic.file}:${diagnostic.line}:`;
  const at = diagnostic.text.indexOf(place);
  return html("li", {}, html("details", { open: isOpen },
    html("summary", {},
      html(`span.badge.${diagnostic.error ? "bad" : "warn"}`, {}, diagnostic.error ? "✕ error" : "! warning"),
      " ", html("code", {}, diagnostic.text.slice(Math.max(at, 0)))),
    context));
}

/** The files with errors first. */
function byFile(diagnostics) {
  const files = new Map();
  for (const diagnostic of diagnostics) {
    const name = diagnostic.file || "(no file named)";
    const file = files.get(name) || { name, errors: [], warnings: [] };
    file[diagnostic.error ? "errors" : "warnings"].push(diagnostic);
    files.set(name, file);
  }
  return [...files.values()].sort((a, b) => Math.sign(b.errors.length) - Math.sign(a.errors.length));
}

function counts(errors, warnings) {
  return [errors && plural(errors, "error"), warnings && plural(warnings, "warning")].filter(Boolean).join(", ");
}

function fileItem({ name, errors, warnings }, place) {
  const items = html("ul.items", {});
  return html("div.stack.tight", {},
    html("h3", {}, html("span.name", {}, name), " ", html("span.faint", {}, counts(errors.length, warnings.length))),
    items,
    growingList(items, [...errors, ...warnings],
      (one, i) => diagnosticItem(one, Boolean(one.error) && !i && !place), 5));
}

function diagnosticsOf(stage) {
  const diagnostics = stage.diagnostics || [];
  const dropped = (stage.errors || 0) + (stage.warnings || 0) - diagnostics.length;
  const files = html("div.stack", {});
  return diagnostics.length > 0 && [files, growingList(files, byFile(diagnostics), fileItem, 5),
    dropped > 0 && html("p.faint", {}, `${whole(dropped)} more of ${stage.id} were only counted.`)];
}

function stageDetails(stage) {
  const changed = (stage.changed_files || []).map((file) =>
    [file.path, file.subject].filter(Boolean).join("  "));
  const summary = [counts(stage.errors, stage.warnings), stage.reason,
    changed.length && plural(changed.length, "changed file")].filter(Boolean).join("; ");
  const text = changed.length ? changed.join("\n") : stage.output;
  if (!text) {
    return summary;
  }
  return html("details", { open: isFailure(stage) && !stage.errors },
    html("summary", {}, summary || html("span.faint", {}, "output")),
    block(`${stage.output_cut && !changed.length ? "…\n" : ""}${text}`));
}

function buildCard({ stages, run }) {
  const columns = [[".narrow", "Status"], [".narrow", "Stage"], ["", ""], [".number.narrow", "Time"]];
  return stages.length > 0 && card("build", "Build", run.build && run.build.site,
    table(columns, stages, (stage) => [badge(stage.status),
      [stage.id, stage.optional && tag("optional", "quiet")], stageDetails(stage),
      duration(stage.seconds)], 20),
    stages.map(diagnosticsOf));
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

function coverageCard({ stages }) {
  const files = stages.flatMap((stage) => stage.coverage || []);
  const columns = [["", "File"], [".wide", ""], [".number.narrow", "Ran"],
    [".number.narrow", "Missed"], [".number.narrow.roomy", "Lines"]];
  const cellsOf = (file) => [html("span.name", {}, file.path),
    meter(file.lines && file.covered / file.lines, "plain"), percent(file.covered, file.lines),
    whole(file.lines - file.covered), whole(file.lines)];
  const body = html("div.stack", {});
  const order = html("select", { change: show }, Object.keys(COVERAGE_ORDERS).map((name) => html("option", {}, name)));
  function show() {
    fill(body, table(columns, [...files].sort(COVERAGE_ORDERS[order.value]), cellsOf, 15));
  }
  show();
  return files.length > 0 && card("coverage", "Coverage", html("label", {}, "Sort by ", order),
    html("p.lede", {}, html("b", {}, coverageTally({ stages })), ` in ${plural(files.length, "file")} ran`),
    body);
}

function gpuCard({ tests }) {
  const timed = tests.filter((test) => test.kernels);
  const kernels = new Map();
  for (const test of timed) {
    for (const { name, seconds, calls } of test.kernels) {
      const total = kernels.get(name) || { name, seconds: 0, calls: 0, tests: 0, most: -1 };
      Object.assign(total, seconds > total.most && { most: seconds, test },
        { seconds: total.seconds + seconds, calls: total.calls + calls, tests: total.tests + 1 });
      kernels.set(name, total);
    }
  }
  const where = (kernel) => html("p.faint", {},
    kernel.tests > 1 ? `in ${whole(kernel.tests)} tests, most in ` : "in ", testLink(kernel.test));
  return kernels.size > 0 && card("gpu", "GPU time by kernel",
    `${duration(sum(timed, (test) => test.gpu_seconds))} of GPU time in ${plural(timed.length, "test")}`,
    kernelTable([...kernels.values()], where));
}
