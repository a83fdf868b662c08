/* Why a run took as long as it did: the chain of jobs that set its length, and what would shorten it. */
/* global html, table, meter, testLink, plural, whole, duration, sum, greatest */
/* exported findChain, waitWords, chainTable, adviceList */

/** What an attempt waited for, as the scheduler recorded it. False if it started at once. */
function waitWords(report, { wait, alone }) {
  if (!wait) {
    return false;
  }
  const ended = report.byId.get(wait.test);
  const other = ended ? [ended.batched && "the batch of ", testLink(ended)] : "another test";
  const name = html("code", {}, wait.subject);
  const isGpu = /^gpus?$/.test(wait.subject);
  return {
    slot: ["a slot, freed by ", other],
    lock: ["the lock ", name, ", held by ", other],
    device: [isGpu ? "a GPU" : ["a device of the type ", name], ", freed by ", other],
    cores: ["cores to be pinned to, freed by ", other],
    nodes: ["whole nodes for its ranks, freed by ", other],
    fixture: ["the fixture ", name, ", set up by ", other],
    fixture_users: ["the users of the fixture ", name, ", last ", other],
    dependency: ["its dependency ", other],
    serial: alone === "serial" ? ["the end of ", other, ", since it runs alone (RUN_SERIAL)"]
      : [other, ", which runs alone (RUN_SERIAL)"],
    timing: alone === "timing" ? ["the end of ", other, ", since it is timed and so runs alone"]
      : [other, ", which is timed and so runs alone"],
    batch: ["the outcome of ", other, ", which decided what its program ran next"],
    load: "the machine's load to fall, or a job of make's",
  }[wait.kind] || false;
}

function isMerged(run) {
  return (run.id || "").includes("+");
}

function jobsByAttempt(jobs) {
  return new Map(jobs.flatMap((job) => job.attempts.map((attempt) => [attempt, job])));
}

function earlierAttempt(attempt) {
  return attempt.test.tries[attempt.test.tries.indexOf(attempt) - 1];
}

/** The last of `byEnd` that had ended by `time`, and comes before the index `limit`. */
function lastEnded(byEnd, time, limit) {
  let low = 0;
  for (let high = limit; low < high;) {
    const middle = (low + high) >> 1;
    [low, high] = byEnd[middle].end <= time ? [middle + 1, high] : [low, middle];
  }
  return byEnd[low - 1];
}

/**
 * The jobs that set the run's length, from the first, each as {job, cause, isRetry}. It leads back
 * from the last to end, through the one whose end let each start. Where that is not recorded, as in
 * an older run, it takes the last that had ended.
 */
function findChain(report, { jobs }) {
  const ROUNDING = 0.00001;
  const byAttempt = jobsByAttempt(jobs);
  const last = jobs.reduce((one, other) => (other.end >= one.end ? other : one));
  /* Merged shards never waited for each other, and only their hosts tell them apart. */
  const byEnd = jobs.filter((job) => !isMerged(report.run) || job.host === last.host).sort((a, b) => a.end - b.end);
  const places = new Map(byEnd.map((job, place) => [job, place]));
  const chain = [];
  for (let job = last; job;) {
    const [place, time] = [places.get(job), job.start - job.delay + ROUNDING];
    const precedes = (other) => places.get(other) < place && other.end <= time;
    const named = job.wait ? report.byId.get(job.wait.test) : earlierAttempt(job.attempts[0]);
    const recorded = [byAttempt.get(named)].find(precedes);
    const cause = recorded || ((job.wait || !report.run.nodes) && lastEnded(byEnd, time, place));
    chain.push({ job, cause, isRetry: Boolean(recorded) && !job.wait });
    job = cause;
  }
  return chain.reverse();
}

function jobLink({ attempts, isBatch }) {
  return [isBatch && `a batch of ${whole(attempts.length)}, from `, testLink(attempts[0])];
}

function stepWords(report, { job, cause, isRetry }) {
  const waited = waitWords(report, job) || (isRetry ? "its earlier attempt"
    : cause && ["not recorded; it started after ", jobLink(cause)]);
  const lock = job.delay > 0 && `the timing lock, which another run held for ${duration(job.delay)}`;
  return waited || lock ? [waited, waited && lock && "; then ", lock] : "nothing";
}

function chainTable(report, chain) {
  const LISTED = 8;
  const longest = new Set([...chain].sort((a, b) => b.job.seconds - a.job.seconds).slice(0, LISTED));
  const columns = [[".number.narrow", "Start"], [".wide", "Test"], ["", "Waited for"], [".number.narrow", "Time"]];
  return html("div.stack.tight.steps", {},
    html("h3", {}, "The chain that set its length ", html("span.faint", {},
      `${plural(chain.length, "step")}, ${duration(sum(chain, ({ job }) => job.seconds))}`,
      chain.length > LISTED && `; the ${LISTED} longest`)),
    table(columns, chain.filter((step) => longest.has(step)), (step) => [duration(step.job.start),
      jobLink(step.job), html("span.faint", {}, stepWords(report, step)), duration(step.job.seconds)], LISTED));
}

function typeOf(device) {
  return device.split(" ")[0];
}

function addTo(totals, key, amount) {
  totals.set(key, (totals.get(key) || 0) + amount);
}

/** The time below which no order could bring the jobs, after one change: `slots` in all, no `lock`,
 *  twice the devices of a `type`, no `serial` tests, or one job `halved`. */
function leastLength(report, layout, { slots = layout.slots, lock, type, serial = true, halved }) {
  const byAttempt = jobsByAttempt(layout.jobs);
  const shares = new Map();
  layout.rows.filter((row) => row.device).forEach((row) => addTo(shares, typeOf(row.device), 1));
  const scarce = new Set(layout.jobs.map(({ wait }) => wait && wait.kind === "device" && wait.subject));
  const [paths, locks, devices] = [new Map(), new Map(), new Map()];
  let work = 0;
  for (const job of layout.jobs) {
    const seconds = job.seconds / (job === halved ? 2 : 1);
    const before = [report.byId.get(job.attempts[0].waited_for), earlierAttempt(job.attempts[0])];
    paths.set(job, job.delay + seconds + greatest(before, (attempt) => paths.get(byAttempt.get(attempt))));
    job.locks.filter((name) => name !== lock).forEach((name) => addTo(locks, name, seconds));
    job.devices.map(typeOf).filter((name) => scarce.has(name))
      .forEach((name) => addTo(devices, name, seconds / shares.get(name) / (name === type ? 2 : 1)));
    const isFreed = job.alone === "serial" && !serial;
    const takesAll = job.alone === "serial" || (job.alone && layout.nodes.length === 1);
    work += isFreed ? seconds / slots : takesAll ? seconds : seconds * job.slots / slots;
  }
  return greatest([work, ...paths.values(), ...locks.values(), ...devices.values()], (seconds) => seconds);
}

/** Each change with the time of the chain that it bears on, which is the most that it could save. */
function findChanges({ run }, layout, chain) {
  const MOST_OF_A_KIND = 3;
  const waited = (kind) => {
    const totals = new Map();
    chain.filter(({ job, cause }) => cause && job.wait && job.wait.kind === kind)
      .forEach(({ job, cause }) => addTo(totals, job.wait.subject, job.start - job.delay - cause.start));
    return [...totals].sort((a, b) => b[1] - a[1]).slice(0, MOST_OF_A_KIND);
  };
  const slots = run.suggested_jobs || 2 * layout.slots;
  const moreJobs = layout.nodes.length > 1 || isMerged(run) ? `More nodes or jobs: ${whole(slots)} slots in all`
    : ["More jobs: ", html("code", {}, `-j${slots}`), !run.suggested_jobs && ", given the CPUs"];
  const longest = chain.map(({ job }) => job).filter((job) => !job.isBatch).sort((a, b) => b.seconds - a.seconds);
  return [
    ...waited("slot").map(([, most]) => ({ most, slots, words: moreJobs })),
    ...waited("lock").map(([lock, most]) => ({ most, lock, words: ["Do without the lock ", html("code", {}, lock)] })),
    ...waited("device").map(([type, most]) =>
      ({ most, type, words: ["Twice the ", /^gpus?$/.test(type) ? "GPUs" : html("code", {}, type)] })),
    ...waited("serial").map(([, most]) =>
      ({ most, serial: false, words: ["Do without ", html("code", {}, "RUN_SERIAL")] })),
    ...longest.slice(0, 1).map((halved) =>
      ({ most: halved.seconds / 2, halved, words: ["Make ", jobLink(halved), " twice as fast"] })),
  ];
}

function adviceList(report, layout, chain) {
  const LEAST_SHARE = 0.03;
  const changes = findChanges(report, layout, chain).map((change) =>
    ({ words: change.words, saves: Math.min(change.most, layout.end - leastLength(report, layout, change)) }));
  const batching = { words: ["Start fewer processes: ", html("code", {}, "--batch")], saves: report.run.batch_saving };
  const worthwhile = [...changes, batching].filter(({ saves }) => saves > LEAST_SHARE * layout.end)
    .sort((a, b) => b.saves - a.saves);
  return html("div.stack.tight.advice", {},
    html("h3", {}, "What would shorten it most ", html("span.faint", {}, "estimates, each for one change alone")),
    worthwhile.length ? html("ol.items", {}, worthwhile.map(({ words, saves }) => html("li", {},
      html("span", {}, words), meter(Math.min(1, saves / layout.end), "plain"),
      html("span.number", {}, html("span.faint", {}, "saves up to "), duration(saves)))))
      : html("p.faint", {}, "No single change would save much."));
}
