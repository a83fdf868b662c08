/* The sections on a build's stages and the run's GPU time. */
/* global html, card, block, table, growingList, badge, tag, testLink, plural, whole, duration, sum,
   isFailure, kernelTable, lastLines, fileLink, markBadge */
/* exported buildCard, gpuCard */

/** Of the lines before it, only those since the build tool's last word on its progress are shown. */
function diagnosticItem(report, diagnostic, isOpen) {
  const before = diagnostic.before.replace(/^[^]*^\[ *\d+(%|\/\d+)\] .*\n/m, "");
  const context = html("pre", { tabindex: 0 }, html("span.faint", {}, lastLines(before, 4)), before.trim() && "\n",
    html("b", {}, diagnostic.text.replace(/\n$/, "")), `\n${diagnostic.after}`.trimEnd());
  const place = `${diagnostic.file}:${diagnostic.line}:`;
  const at = diagnostic.text.indexOf(place);
  return html("li", {}, html("details", { open: isOpen },
    html("summary", {},
      markBadge(diagnostic), " ", at >= 0 && fileLink(report, diagnostic.file, diagnostic.line),
      html("code", {}, diagnostic.text.slice(at < 0 ? 0 : at + place.length - 1))),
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

function fileItem(report, { name, errors, warnings }, place) {
  const items = html("ul.items", {});
  return html("div.stack.tight", {},
    html("h3", {}, fileLink(report, name), " ", html("span.faint", {}, counts(errors.length, warnings.length))),
    items,
    growingList(items, [...errors, ...warnings],
      (one, i) => diagnosticItem(report, one, Boolean(one.error) && !i && !place), 5));
}

function diagnosticsOf(report, stage) {
  const diagnostics = stage.diagnostics || [];
  const dropped = (stage.errors || 0) + (stage.warnings || 0) - diagnostics.length;
  const files = html("div.stack", {});
  return diagnostics.length > 0 && [files,
    growingList(files, byFile(diagnostics), (file, i) => fileItem(report, file, i), 5),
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

function buildCard(report) {
  const { stages, run } = report;
  const columns = [[".narrow", "Status"], [".narrow", "Stage"], ["", ""], [".number.narrow", "Time"]];
  return stages.length > 0 && card("build", "Build", run.build && run.build.site,
    table(columns, stages, (stage) => [badge(stage.status),
      [stage.id, stage.optional && tag("optional", "quiet")], stageDetails(stage),
      duration(stage.seconds)], 20),
    stages.map((stage) => diagnosticsOf(report, stage)));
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
