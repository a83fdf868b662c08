/* Numbers, times and statuses for people. */
/* global html */
/* exported STATUSES, CHANGES, badge, tag, testLink, plural, whole, brief, duration, size, change,
   percent, commitOf, timeOf, shellLine, lastLines, sum, greatest */

/** From the worst. Each has a mark of its own, so that colour is never the only sign. */
const STATUSES = {
  fail: { mark: "✕", tone: "bad" },
  timeout: { mark: "◷", tone: "bad" },
  error: { mark: "!", tone: "bad" },
  not_run: { mark: "○", tone: "bad" },
  flaky: { mark: "≈", tone: "warn" },
  skip: { mark: "–", tone: "quiet" },
  xfail: { mark: "✓", tone: "good" },
  pass: { mark: "✓", tone: "good" },
};

const CHANGES = {
  broke: { word: "broke", tone: "bad" },
  changed: { word: "fails differently", tone: "warn" },
  known: { word: "failed before", tone: "quiet" },
  skipped: { word: "failed, now skipped", tone: "warn" },
  fixed: { word: "fixed", tone: "good" },
};

function badge(status) {
  const { mark, tone } = STATUSES[status];
  return html(`span.badge.${tone}`, {}, html("span", { "aria-hidden": "true" }, mark, " "), status);
}

function tag(text, tone) {
  return html(`span.tag.${tone}`, {}, text);
}

function testLink(test) {
  return html("a.name", { href: `#test=${encodeURIComponent(test.id)}` }, test.id);
}

function sum(items, valueOf) {
  return items.reduce((total, item) => total + (valueOf(item) || 0), 0);
}

function greatest(items, valueOf) {
  return items.reduce((most, item) => Math.max(most, valueOf(item) || 0), 0);
}

function whole(number) {
  return number.toLocaleString("en");
}

function plural(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** To three digits. */
function brief(number) {
  return String(Math.abs(number) >= 1000 ? Math.round(number) : Number(number.toPrecision(3)));
}

/** Like size(), it gives "" for what was not measured. */
function duration(seconds) {
  if (seconds === undefined) {
    return "";
  }
  if (seconds >= 99.5) {
    const large = seconds >= 3599.5;
    const small = Math.round(large ? seconds / 60 : seconds);
    const rest = small % 60 ? ` ${small % 60} ${large ? "min" : "s"}` : "";
    return `${Math.floor(small / 60)} ${large ? "h" : "min"}${rest}`;
  }
  const [factor, unit] = seconds >= 0.9995 || !seconds ? [1, "s"]
    : seconds >= 0.0009995 ? [1e3, "ms"] : [1e6, "µs"];
  return `${brief(seconds * factor)} ${unit}`;
}

function size(bytes) {
  if (bytes === undefined) {
    return "";
  }
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${brief(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** A ratio of new to old. */
function change(ratio) {
  if (ratio >= 10) {
    return ratio > 1000 ? ">×1000" : `×${Math.round(ratio)}`;
  }
  const points = 100 * Math.abs(ratio - 1);
  return `${ratio < 1 ? "−" : "+"}${points.toFixed(points < 9.95 ? 1 : 0)}%`;
}

/** Rounded down, so that 100% means all. */
function percent(part, all) {
  return `${(all ? Math.floor(1000 * part / all) / 10 : 0).toFixed(1)}%`;
}

function commitOf(run) {
  return run.commit && run.commit.slice(0, 8) + (run.dirty ? "+" : "");
}

function timeOf(run) {
  return run.started && run.started.replace(/T(\d\d:\d\d):\d\dZ$/, " $1 UTC");
}

function shellLine(words) {
  const quote = (word) => `'${word.replace(/'/g, "'\\''")}'`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote(word))).join(" ");
}

function lastLines(text, count) {
  return text.slice(-2000).trimEnd().split("\n").slice(-count).join("\n");
}
