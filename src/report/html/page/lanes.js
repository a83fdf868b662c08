/* Lays a run's processes out on the slots and devices of its nodes. It draws nothing.
 *
 * A job is one attempt, or one batch with its cases. A row is one slot, or one share of a device.
 * A bar is a job on rows that adjoin. */
/* global sum, greatest */
/* exported layOut */

/** By their start, which counts from the first: a build before that would leave the tests a sliver. */
function findJobs(tests) {
  const jobs = new Map();
  for (const attempt of tests.flatMap((test) => test.tries).filter((one) => one.start !== undefined)) {
    const isBatch = Boolean(attempt.batched && attempt.batch_seconds);
    const key = isBatch ? `${attempt.batch_start || 0} ${attempt.slot} ${attempt.host}` : attempt;
    const { host = "", wait, alone, slots = 1, locks = [], devices = [], nodes, timing_wait: delay = 0 } = attempt;
    const [start = 0, seconds = 0] =
      isBatch ? [attempt.batch_start, attempt.batch_seconds] : [attempt.start, attempt.seconds];
    if (!jobs.has(key)) {
      jobs.set(key, { attempts: [], isBatch, start, seconds, host, wait, alone, slots, locks, devices, nodes, delay });
    }
    jobs.get(key).attempts.push(attempt);
  }
  const sorted = [...jobs.values()].sort((a, b) => (a.start - a.delay) - (b.start - b.delay));
  const origin = sorted.length && sorted[0].start - sorted[0].delay;
  for (const job of sorted) {
    job.attempts.sort((a, b) => a.start - b.start);
    Object.assign(job, { origin, start: job.start - origin, end: job.start - origin + job.seconds });
  }
  return sorted;
}

/** Gives a job `count` of the rows that are free, side by side if it can. There are more if need be,
 *  as for merged shards, which had the same slots at the same time. */
function takeRows(rows, count, job) {
  const ROUNDING = 0.00001;
  const isFree = (row) => !row || row.jobs[row.jobs.length - 1].end <= job.start - job.delay + ROUNDING;
  const free = [];
  for (let i = 0; i < rows.length && !(free.length >= count && free[free.length - count] === i - count); i++) {
    if (isFree(rows[i])) {
      free.push(i);
    }
  }
  while (free.length < count) {
    free.push(rows.push({ jobs: [] }) - 1);
  }
  free.slice(-count).forEach((i) => rows[i].jobs.push(job));
}

function fillNodes(run, jobs) {
  /* More than any node has; a file that says otherwise must not hang the page. */
  const MOST_SLOTS = 4096;
  const nodes = new Map();
  const nodeOf = (host, slots = 0, devices = []) => nodes.get(host) ||
    nodes.set(host, { host, slots, rows: [], devices: new Map(devices.map((name) => [name, []])) }).get(host);
  const usesDevices = jobs.some((job) => job.devices.length);
  (run.nodes || []).forEach(({ host, slots, devices }) => nodeOf(host, slots, usesDevices ? devices : []));
  for (const job of jobs) {
    for (const node of (job.nodes || [job.host]).map((host) => nodeOf(host))) {
      const slots = job.nodes ? node.slots || Math.ceil(job.slots / job.nodes.length) : job.slots;
      takeRows(node.rows, Math.min(slots, MOST_SLOTS), job);
    }
    const { devices } = nodeOf(job.host);
    job.devices.forEach((name) => takeRows(devices.get(name) || devices.set(name, []).get(name), 1, job));
  }
  nodes.forEach((node) => (node.slots = Math.max(node.slots, node.rows.length)));
  return [...nodes.values()].sort((a, b) => a.host.localeCompare(b.host, "en", { numeric: true }));
}

/** Slots that stayed idle are rows too, unless they would crowd out the others. */
function rowsOf(node, showsIdle) {
  const padded = (rows, count) =>
    Array.from({ length: Math.max(count, rows.length) }, (_, i) => ({ host: node.host, jobs: [], ...rows[i] }));
  return [
    ...padded(node.rows, showsIdle ? node.slots : 1).map((row, i) => ({ ...row, name: `slot ${i + 1}` })),
    ...[...node.devices].flatMap(([device, rows]) =>
      padded(rows, 1).map((row, i) => ({ ...row, device, name: i ? "" : device.replace(/^gpus? /, "GPU ") }))),
  ];
}

function addBars(rows) {
  rows.forEach((row, index) => {
    row.bars = row.jobs.map((job) => {
      job.bars = job.bars || [];
      const above = job.bars[job.bars.length - 1];
      const adjoins = above && above.row + above.rows === index && !row.device && rows[index - 1].host === row.host;
      const bar = adjoins ? above : { job, row: index, rows: 0, device: row.device };
      job.bars.push(...(adjoins ? [] : [bar]));
      bar.rows++;
      return bar;
    });
  });
}

function layOut({ run, tests }) {
  const MOST_IDLE_ROWS = 48;
  const jobs = findJobs(tests);
  const nodes = fillNodes(run, jobs);
  const slots = sum(nodes, (node) => node.slots);
  const rows = nodes.flatMap((node) => rowsOf(node, slots <= MOST_IDLE_ROWS));
  addBars(rows);
  return { jobs, nodes, slots, rows, end: greatest(jobs, (job) => job.end) || 1e-6 };
}
