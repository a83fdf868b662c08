/* Turns the embedded JSON into a report, and answers questions about it. It draws nothing. */
/* global STATUSES */
/* exported readReport, isFailure, growth, findChain, endOf */

function isFailure(result) {
  return STATUSES[result.status].tone === "bad";
}

function endOf(attempt) {
  return attempt.start + (attempt.seconds || 0);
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

/** The last of `byEnd` that had ended by `time`, and comes before the index `limit`. */
function lastEnded(byEnd, time, limit) {
  let low = 0;
  for (let high = limit; low < high;) {
    const middle = (low + high) >> 1;
    [low, high] = endOf(byEnd[middle]) <= time ? [middle + 1, high] : [low, middle];
  }
  return byEnd[low - 1];
}

/**
 * The attempts that decided the run's length, from the first: each as {attempt, why}.
 *
 * A test starts as soon as it can, so it was set free by something that ended just before. Of
 * several such, one that it had to follow explains it best, and then the one that had its slot.
 */
function findChain(report, lanes) {
  const AT_ONCE = 0.02;
  const ROUNDING = 0.000002;
  const byEnd = lanes.flatMap((lane) => lane.attempts).sort((a, b) => endOf(a) - endOf(b));
  const places = new Map(byEnd.map((attempt, place) => [attempt, place]));
  const inSlotBefore = new Map(lanes.flatMap(({ attempts }) =>
    attempts.map((attempt, i) => [attempt, attempts[i - 1]])));
  const chain = [];
  for (let attempt = byEnd[byEnd.length - 1]; attempt;) {
    const place = places.get(attempt);
    const latest = lastEnded(byEnd, attempt.start + ROUNDING, place);
    const inSlot = inSlotBefore.get(attempt);
    const causes = [
      [inSlot && inSlot.test === attempt.test && inSlot, "retry"],
      [report.byId.get(attempt.waited_for), "order"],
      [inSlot, "slot"],
      [latest, "other"],
    ];
    const [cause, why] = causes.find(([one]) =>
      latest && places.get(one) < place && endOf(one) >= endOf(latest) - AT_ONCE) || [];
    chain.push({ attempt, why, cause });
    attempt = cause;
  }
  return chain.reverse();
}
