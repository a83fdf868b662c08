/* The table of tests, to search, filter and sort. */
/* global html, fill, card, growingList, STATUSES, CHANGES, badge, tag, testLink, plural, whole, duration,
   size, change, growth, sparkline, isFailure, movedOf, withAllColumns */
/* exported TestTable, changeTags */

const STATUS_ORDER = Object.keys(STATUSES);

const FILTERS = new Map([
  ["failing", { label: "any failure", tone: "bad", holds: (test) => isFailure(test) || test.fails_run }],
  ...STATUS_ORDER.map((status) => [status, {
    label: `${STATUSES[status].mark} ${status}`,
    tone: STATUSES[status].tone,
    holds: (test) => test.status === status,
  }]),
  ...Object.entries(CHANGES).map(([name, { word, tone }]) =>
    [name, { label: word, tone, holds: (test) => test.change === name }]),
  ["slower", { label: "slower", tone: "warn", holds: (one) => growth(one, "seconds") || growth(one, "gpu_seconds") }],
  ["moved", { label: "measurement moved", tone: "warn", holds: (test) => movedOf(test).length }],
  ["batched", { label: "batched", tone: "plain", holds: (test) => test.batched }],
  ["alone", { label: "passes only alone", tone: "warn", holds: (test) => test.only_alone }],
  ["new", { label: "new", tone: "plain", holds: (test) => test.isNew }],
]);

function timeRatio(test) {
  return test.old && test.old.time_differs ? test.seconds / test.old.seconds : undefined;
}

function changeTags(test) {
  const { word, tone } = CHANGES[test.change] || {};
  return [word && tag(word, tone), test.isNew && tag("new", "plain"),
    test.batched && tag("batched", "plain"), test.only_alone && tag("passes only alone", "warn")];
}

/** A column with a `key` sorts; a number first from the largest. `has` may leave it out. */
const COLUMNS = [
  {
    name: "status", title: "Status", kind: ".narrow",
    key: (test) => STATUS_ORDER.indexOf(test.status) - (test.change === "broke" && !test.secondary ? 100 : 0),
    cell: (test) => badge(test.status),
  },
  {
    name: "test", title: "Test", kind: "", key: (test) => test.id,
    cell: (test) => [testLink(test), changeTags(test),
      test.reason && test.status !== "xfail" && html("p.reason", {}, test.reason)],
  },
  {
    name: "runs", title: "Across runs", kind: ".narrow.roomy",
    has: (test) => test.past.length, cell: (test) => sparkline(test, "seconds"),
  },
  {
    name: "change", title: "Change", kind: ".number.narrow.roomy", has: timeRatio, key: timeRatio,
    cell: (test) => timeRatio(test) && html("span.faint", {}, change(timeRatio(test))),
  },
  measure("seconds", "Time", "", duration),
  measure("cpu_seconds", "CPU", ".roomy", duration),
  measure("gpu_seconds", "GPU", ".roomy", duration),
  measure("peak_memory", "Memory", ".roomy", size),
];

function measure(name, title, kind, format) {
  const key = (test) => test[name];
  return { name, title, kind: `.number.narrow${kind}`, key, has: key, cell: (test) => format(test[name]) };
}

const NAMES = new Intl.Collator("en", { numeric: true });

/** What was not measured comes last, whichever way it is sorted. */
function sortTests(tests, column, descending) {
  const rows = tests.map((test) => ({ test, key: column.key(test) }));
  const order = (a, b) => (typeof a === "string" ? NAMES.compare(a, b) : a - b);
  rows.sort((a, b) => (a.key === undefined) - (b.key === undefined) ||
    (descending ? order(b.key, a.key) : order(a.key, b.key)) || a.test.position - b.test.position);
  return rows.map((row) => row.test);
}

function searchText(test, withOutput) {
  test.words = test.words ||
    [test.id, test.reason, test.cause && test.cause.kind, test.host, ...(test.labels || [])].join("\n").toLowerCase();
  if (withOutput) {
    test.allWords = test.allWords ||
      [test.words, ...test.tries.map((attempt) => attempt.output)].join("\n").toLowerCase();
  }
  return withOutput ? test.allWords : test.words;
}

/** Its state is a URLSearchParams, so that a view of the table has an address. */
class TestTable {
  constructor(tests, onChange) {
    this.tests = tests;
    this.onChange = onChange;
    this.state = new URLSearchParams();
    this.columns = COLUMNS.filter((column) => !column.has || tests.some(column.has));
    this.search = html("input.search", {
      "type": "search", "aria-label": "Search tests", "placeholder": "Search names, reasons and labels",
      "input": () => this.set("q", this.search.value), "keydown": (event) => this.leaveSearch(event),
    });
    this.inOutput = html("input", {
      type: "checkbox", change: () => this.set("in", this.inOutput.checked && "output"),
    });
    this.labels = this.makeLabels();
    this.chips = this.makeChips();
    this.heads = this.columns.map((column) => this.makeHead(column));
    this.count = html("span", { role: "status" });
    this.body = html("tbody", {});
    this.more = html("div", {});
    this.element = card("tests", "Tests", this.count,
      html("div.row", {}, this.search, html("label", {}, this.inOutput, " and output"),
        this.labels.length > 1 && this.labels),
      html("div.row", { "role": "group", "aria-label": "Show only" }, this.chips),
      withAllColumns(html("table", {}, html("thead", {}, html("tr", {}, this.heads)), this.body)), this.more);
    this.render();
  }

  /** The link in the test's row, if that row is drawn. */
  linkOf(test) {
    const row = this.body.children[this.shown.indexOf(test)];
    return row && row.querySelector("a");
  }

  drawRows(count) {
    while (this.body.children.length < Math.min(count, this.shown.length)) {
      this.more.querySelector("button").click();
    }
  }

  leaveSearch(event) {
    const first = this.linkOf(this.shown[0]);
    if (first && (event.key === "Enter" || event.key === "ArrowDown")) {
      event.preventDefault();
      first.focus();
      if (event.key === "Enter") {
        first.click();
      }
    } else if (event.key === "Escape" && !this.search.value) {
      this.element.focus();
    }
  }

  makeLabels() {
    const labels = [...new Set(this.tests.flatMap((test) => test.labels || []))].sort(NAMES.compare);
    return html("select", { "aria-label": "Label", "change": () => this.set("label", this.labels.value) },
      html("option", { value: "" }, "Any label"),
      labels.map((label) => Object.assign(html("option", {}, label), { value: label })));
  }

  makeChips() {
    const all = ["", { label: "all", tone: "plain", holds: () => true }];
    return [all, ...FILTERS].map(([name, { label, tone, holds }]) => {
      const count = this.tests.filter(holds).length;
      const click = () => this.set("show", this.state.get("show") !== name && name);
      return count > 0 && html(`button.chip.${tone}`, { value: name, click }, `${label} ${whole(count)}`);
    }).filter(Boolean);
  }

  makeHead({ name, title, kind, key }) {
    const [first, second] = kind.includes("number") ? [`-${name}`, name] : [name, `-${name}`];
    const click = () => this.set("sort", this.sortName() === first ? second : first);
    return html(`th${kind}`, { scope: "col" },
      key ? html("button", { click }, title, html("span", { "aria-hidden": "true" })) : title);
  }

  sortName() {
    return this.state.get("sort") || "status";
  }

  set(name, value) {
    if (value) {
      this.state.set(name, value);
    } else {
      this.state.delete(name);
    }
    this.render();
    this.onChange();
  }

  adopt(state) {
    if (String(state) !== String(this.state)) {
      this.state = state;
      this.search.value = state.get("q") || "";
      this.inOutput.checked = state.has("in");
      this.labels.value = state.get("label") || "";
      this.render();
    }
  }

  chosen() {
    const { state } = this;
    const words = (state.get("q") || "").toLowerCase().split(/\s+/).filter(Boolean);
    const [filter, label] = [FILTERS.get(state.get("show")), state.get("label")];
    return this.tests.filter((test) => (!filter || filter.holds(test)) &&
      (!label || (test.labels || []).includes(label)) &&
      words.every((word) => searchText(test, state.has("in")).includes(word)));
  }

  markSorted(sorted, descending) {
    this.heads.forEach((head, i) => {
      const isSorted = this.columns[i] === sorted;
      head.ariaSort = isSorted ? (descending ? "descending" : "ascending") : null;
      if (this.columns[i].key) {
        fill(head.querySelector("span"), isSorted && (descending ? " ↓" : " ↑"));
      }
    });
  }

  render() {
    const descending = this.sortName().startsWith("-");
    const sorted = this.columns.find(({ name, key }) =>
      key && name === this.sortName().slice(descending)) || COLUMNS[0];
    this.shown = sortTests(this.chosen(), sorted, descending);
    this.markSorted(sorted, descending);
    for (const chip of this.chips) {
      chip.setAttribute("aria-pressed", chip.value === (this.state.get("show") || ""));
    }
    const all = plural(this.tests.length, "test");
    fill(this.count, this.shown.length < this.tests.length ? `${whole(this.shown.length)} of ${all}` : all);
    const rowOf = (test) =>
      html("tr", {}, this.columns.map(({ kind, cell }) => html(`td${kind}`, {}, cell(test))));
    fill(this.more, growingList(fill(this.body), this.shown, rowOf, 20),
      !this.shown.length && html("p.faint", {}, "No test matches."));
  }
}
