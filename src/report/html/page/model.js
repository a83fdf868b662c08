/* Turns the embedded JSON into a report, and answers questions about it. It draws nothing. */
/* global STATUSES, readSources */
/* exported readReport, isFailure, growth */

function isFailure(result) {
  return STATUSES[result.status].tone === "bad";
}

/** `head` is the run; `results` come by test, each test's earlier attempts before its last. */
function readReport([head, ...results]) {
  const report = Object.assign({ tests: [], byId: new Map() }, head);
  let attempts = [];
  for (const result of results) {
    attempts.push(result);
    if (!result.retried) {
      attempts.forEach((attempt) => (attempt.test = result));
      Object.assign(result, { tries: attempts, past: [] });
      report.tests.push(result);
      report.byId.set(result.id, result);
      attempts = [];
    }
  }
  addReference(report);
  addHistory(report);
  readSources(report);
  return report;
}

/* Against a baseline the run's own judgement holds, even if the baseline has changed since. */
function addReference({ tests, reference, run }) {
  for (const test of reference.tests ? tests : []) {
    const old = reference.tests[test.position];
    test.old = old.status && old;
    test.isNew = !old.status;
    test.change = run.baseline ? test.change : old.change;
  }
}

function addHistory({ tests, history }) {
  const byPosition = new Map(tests.map((test) => [test.position, test]));
  for (const [position, run, status, seconds, memory, gpu] of (history && history.rows) || []) {
    const result =
      { run: history.runs[run], status, seconds, peak_memory: memory || undefined, gpu_seconds: gpu && gpu / 1e9 };
    if (byPosition.has(position)) {
      byPosition.get(position).past.push(result);
    }
  }
  for (const [position, , name, value] of (history && history.values) || []) {
    const test = byPosition.get(position) || {};
    test.values = test.values || new Map();
    test.values.set(name, [...(test.values.get(name) || []), value]);
  }
}

/** How a test's "seconds", "gpu_seconds" or "peak_memory" grew since the reference, or undefined. */
function growth(test, metric) {
  const flag = { seconds: "time_differs", gpu_seconds: "gpu_time_differs", peak_memory: "memory_differs" }[metric];
  if (!test.old || !test.old[flag] || test[metric] < test.old[metric]) {
    return undefined;
  }
  const reached = test.past.filter((past) => !isFailure(past) && past[metric] >= test[metric]);
  return {
    test,
    metric,
    by: test[metric] - test.old[metric],
    ratio: test[metric] / test.old[metric],
    timesReached: reached.length,
  };
}
