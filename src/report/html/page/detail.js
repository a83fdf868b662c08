/* All that is known of one test. */
/* global waitWords, html, fill, block, table, facts, growingList, STATUSES, badge, tag, plural, duration, size,
   shellLine, changeTags, limitOf, historyCharts, sampleCharts, kernelTable, benchTable,
   testLink, measurementTable, fileLink, markText */
/* exported testDetail */

/** Where a browser keeps the clipboard to itself, the button says what `otherwise` returns. */
function copyButton(label, textOf, otherwise) {
  const button = html("button", { "aria-live": "polite" }, label);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(textOf());
      fill(button, "Copied");
    } catch (refusal) {
      fill(button, otherwise());
    }
  });
  return button;
}

function part(title, aside, ...children) {
  return html("section.stack.tight", {}, html("div.row.spread", {}, html("h3", {}, title), aside), children);
}

function outputOf(attempt) {
  const kept = attempt.output_file ? `; all of it is in ${attempt.output_file}` : "";
  return [
    attempt.output_cut && html("p.faint", {}, `The end of ${size(attempt.output_bytes)}${kept}`),
    attempt.output ? block(attempt.output) : html("p.faint", {}, "It printed nothing."),
  ];
}

function causeOf({ kind, subject, step }) {
  return [kind.replace(/_/g, " "), subject && [" ", html("code", {}, subject)], step > 1 && `, in step ${step}`];
}

function costFacts(report, test) {
  const cost = (metric, format) => {
    const limit = limitOf(test, metric, format);
    return test[metric] !== undefined && [format(test[metric]), limit && html("span.faint", {}, `, ${limit.label}`)];
  };
  const began = test.cause && report.byId.get(test.cause.test);
  return facts([
    ["Time", cost("seconds", duration)], ["CPU time", cost("cpu_seconds", duration)],
    ["GPU time", cost("gpu_seconds", duration)], ["Peak memory", cost("peak_memory", size)],
    ["Exit code", test.exit_code !== undefined && String(test.exit_code)], ["Signal", test.signal],
    ["Cause", test.cause && causeOf(test.cause)], ["Began in", began && testLink(began)],
    ["Before", test.old && [test.old.status, duration(test.old.seconds)].filter(Boolean).join(", ")],
    ["Ran on", test.start !== undefined && [test.nodes || test.host, test.devices].flat().filter(Boolean).join(", ")],
    ["Waited for", waitWords(report, test.tries[0])],
    ["Labels", (test.labels || []).join(", ")],
    ["Declared at", test.place && html("code", {}, test.place)],
  ]);
}

function commandPart(test) {
  const start = test.cwd ? `cd ${shellLine([test.cwd])} && ` : "";
  const command = test.rerun || (test.command && start + shellLine(test.command));
  const shown = command && block(command);
  const select = () => {
    getSelection().selectAllChildren(shown);
    return "Press Ctrl+C";
  };
  return shown && part(test.rerun ? "To repeat it" : "Command",
    copyButton("Copy", () => shown.textContent, select), shown,
    !test.rerun && html("p.faint", {}, "Without the variables, files and fixtures that the test may set up."),
    test.rerun && test.command && !test.rerun.includes(shellLine(test.command)) &&
      html("p.faint", {}, "Its command: ", html("code", {}, shellLine(test.command))));
}

function attemptsPart(test) {
  const earlier = test.tries.slice(0, -1);
  const items = html("ol.items", {});
  const more = growingList(items, earlier, (attempt, i) => html("li", {}, html("details", { open: !i },
    html("summary", {}, badge(attempt.status), ` attempt ${attempt.attempts}`,
      attempt.seconds !== undefined && `, ${duration(attempt.seconds)}`, attempt.reason && `: ${attempt.reason}`),
    outputOf(attempt))), 10);
  return earlier.length > 0 && part(plural(earlier.length, "earlier attempt"), false, items, more);
}

function chartsPart(title, charts) {
  return charts.length > 0 && part(title, false, html("div.pair", {}, charts));
}

function listPart(title, items, columns, cellsOf) {
  return items && items.length > 0 &&
    part(title, false, table(columns.map((name) => ["", name]), items, cellsOf, 10));
}

function gpuPart(test) {
  const copies = test.host_copy_seconds && `; copies to and from the host took ${duration(test.host_copy_seconds)}`;
  return test.kernels && test.kernels.length > 0 &&
    part("GPU time by kernel", html("span.faint", {}, test.profiler, copies), kernelTable(test.kernels));
}

/** `controls` are the buttons at its top. */
function testDetail(report, test, controls) {
  const comparisons = (report.comparisons || []).filter((row) => row.id === test.id);
  const remarks = [...(test.notes || []),
    test.leftovers && `Left running: ${test.leftovers.join(", ")}`,
    test.change === "changed" && test.old && `Before: ${test.old.reason || test.old.status}`].filter(Boolean);
  return html("div.stack", {},
    html("div.stack.tight", {},
      html("div.row.spread", {},
        html("div", {}, badge(test.status), changeTags(test),
          test.attempts > 1 && tag(`attempt ${test.attempts}`, "quiet")),
        html("div.row", {}, copyButton("Copy link", () => location.href, () => "See the address bar"), controls)),
      html("h2", { id: "test-name", tabindex: -1 }, test.id),
      test.reason && html(`p.callout.${STATUSES[test.status].tone}`, {}, test.reason),
      remarks.map((remark) => html("p.callout.warn", {}, remark))),
    costFacts(report, test),
    comparisons.length > 0 && part("New against old", false, benchTable(report, comparisons, false)),
    test.output !== undefined && part("Output", false, outputOf(test)),
    commandPart(test),
    attemptsPart(test),
    chartsPart("Across runs", historyCharts(test)),
    chartsPart("While it ran", sampleCharts(test)),
    gpuPart(test),
    listPart("Defects", test.defects, ["Kind", "Count"], ({ kind, count }) => [kind, count]),
    listPart("Findings", report.source.findings.filter((one) => one.test === test.id), ["Line", "What"],
      (one) => [fileLink(report, one.file, one.line), markText(one)]),
    test.measurements && part("Measurements", false, measurementTable(test)),
    listPart("Attached files", test.attachments, ["Name", "In the store"],
      ({ name, file }) => [name, html("code", {}, file)]));
}
