/* Puts the page together, and keeps it in step with the address and the keyboard. */
/* global html, fill, visible, block, plural, shellLine, testLink, readReport, overview, runName, buildCard,
   coverageCard, gpuCard, benchCard, timelineCard, TestTable, testDetail, findingsCard, leftOutCard, fileListing */

const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

/** Keeps a chosen theme, and returns the one that is kept. A sandbox may forbid both. */
function keptTheme(chosen) {
  try {
    if (chosen) {
      sessionStorage.setItem("tare-theme", chosen);
    }
    return sessionStorage.getItem("tare-theme");
  } catch (refusal) {
    return null;
  }
}

function navigation(sections) {
  const { dataset } = document.documentElement;
  const flip = () => {
    setTheme(dataset.theme !== "dark");
    keptTheme(dataset.theme);
  };
  const titleOf = (id) => (id === "gpu" ? "GPU" : id[0].toUpperCase() + id.slice(1));
  return html("nav", { "aria-label": "Sections" }, html("div", {},
    html("b", {}, "tare"),
    html("a", { href: "#top" }, "Verdict"),
    sections.map(({ id }) => html("a", { href: `#${id}` }, titleOf(id))),
    html("button", { "click": flip, "aria-label": "Switch between light and dark" }, "◐")));
}

function footer({ run, notes, version }) {
  const key = (name) => html("kbd", {}, name);
  return html("footer.stack.tight", {},
    notes.length > 0 && html("details", {},
      html("summary", {}, plural(notes.length, "note")), block(notes.join("\n"))),
    run.command && html("p", {}, html("code", {}, shellLine(run.command))),
    html("p", {}, run.id ? `Run ${run.id}, reported` : "Reported", ` by tare ${version}. `,
      html("span.roomy", {}, key("/"), " searches, ", key("j"), " and ", key("k"),
        " go to the next and the previous test, ", key("Esc"), " closes one.")));
}

/** The address is #test=ID, #file=PATH&line=N, a section's name, or the state of the table. */
class Page {
  constructor(report) {
    this.report = report;
    this.table = new TestTable(report.tests, () => this.showTableAddress());
    this.dialog = html("dialog", {
      "aria-labelledby": "test-name",
      "close": () => this.leaveDialog(),
      "click": (event) => event.target === this.dialog && this.dialog.close(),
    });
    const [build, bench] = [buildCard(report), benchCard(report)];
    const buildFailed = report.stages.some((stage) => stage.fails_run && stage.stage !== "test");
    const urgent = [buildFailed && build, bench].filter(Boolean);
    const rest = [findingsCard(report),
      report.tests.length > 0 && this.table.element, timelineCard(report), gpuCard(report),
      !buildFailed && build, coverageCard(report), leftOutCard(report)].filter(Boolean);
    fill(document.getElementById("app"), navigation([...urgent, ...rest]),
      html("main.stack", {}, overview(report, urgent), rest), footer(report), this.dialog);
    document.title = visible([report.verdict, runName(report) || report.run.id].filter(Boolean).join(": "));
    addEventListener("hashchange", () => this.follow());
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("click", () => this.keepPlace(), { capture: true });
    addEventListener("pagehide", () => this.keepPlace());
    history.scrollRestoration = "manual";
    this.follow();
  }

  /** Notes in the browser's history where the reader is, before something leads away from it. */
  keepPlace() {
    const href = document.activeElement.getAttribute("href");
    history.replaceState({
      table: String(this.table.state), rows: this.table.body.children.length, top: scrollY,
      inDialog: this.dialog.scrollTop, href, index: this.linksTo(href).indexOf(document.activeElement),
    }, "");
  }

  linksTo(href) {
    return [...document.links].filter((link) => link.getAttribute("href") === href);
  }

  returnTo({ table, rows, top, inDialog, href, index }) {
    this.table.adopt(new URLSearchParams(table));
    this.table.drawRows(rows);
    const link = this.linksTo(href)[index];
    if (link) {
      link.focus({ preventScroll: true });
    }
    scrollTo(0, top);
    this.dialog.scrollTop = inDialog;
  }

  showTableAddress() {
    history.replaceState(null, "", `#${this.table.state}`);
  }

  follow() {
    const state = new URLSearchParams(location.hash.slice(1));
    const place = history.state;
    const test = this.report.byId.get(state.get("test"));
    const file = this.report.source.byPath.get(state.get("file"));
    if (test) {
      this.showTest(test);
    } else if (file && file.source) {
      this.showFile(file, parseInt(state.get("line"), 10));
    } else {
      Object.assign(this, { test: undefined, listing: undefined, hasStepped: false });
      this.dialog.close();
    }
    if (place) {
      this.returnTo(place);
    } else if (!this.dialog.open) {
      this.showSection(state);
    }
  }

  showSection(state) {
    if (state.has("test")) {
      this.table.adopt(new URLSearchParams({ q: state.get("test") }));
    } else if (!location.hash || ["q", "show", "label", "sort"].some((name) => state.has(name))) {
      this.table.adopt(state);
    }
    const target = state.has("file") ? document.getElementById("omitted")
      : location.hash.includes("=") ? this.table.element
      : document.getElementById(location.hash.slice(1));
    if (target) {
      target.focus({ preventScroll: true });
      target.scrollIntoView();
    }
  }

  leaveDialog() {
    if ((this.test || this.listing) && !this.dialog.open) {
      const link = this.table.linkOf(this.test);
      if (link && this.hasStepped) {
        link.focus();
      }
      Object.assign(this, { last: this.test, test: undefined, listing: undefined, hasStepped: false });
      this.showTableAddress();
    }
  }

  /** The test so many rows from the one last opened, in the table as it is filtered and sorted. */
  neighbour(step) {
    return this.table.shown[this.table.shown.indexOf(this.test || this.last) + step];
  }

  go(step) {
    const test = this.neighbour(step) || (!this.test && this.table.shown[0]);
    if (test) {
      this.hasStepped = true;
      history[this.dialog.open ? "replaceState" : "pushState"](null, "", testLink(test).hash);
      this.showTest(test);
    }
  }

  closeButton() {
    return html("button", { click: () => this.dialog.close() }, "Close");
  }

  showDialog(content) {
    fill(this.dialog, content);
    if (!this.dialog.open) {
      this.dialog.showModal();
    }
    this.dialog.querySelector("h2").focus();
    this.dialog.scrollTop = 0;
  }

  showFile(file, line) {
    Object.assign(this, { test: undefined, listing: fileListing(this.report, file, this.closeButton()) });
    this.dialog.className = "with-file";
    this.showDialog(this.listing.element);
    this.listing.goTo(line || 0);
  }

  showTest(test) {
    Object.assign(this, { test, listing: undefined });
    this.dialog.className = "";
    const arrow = (text, label, step) => html("button",
      { "aria-label": label, "disabled": !this.neighbour(step), "click": () => this.go(step) }, text);
    this.showDialog(testDetail(this.report, test,
      [arrow("↑", "Previous test", -1), arrow("↓", "Next test", 1), this.closeButton()]));
    const output = this.dialog.querySelector("pre");
    if (output) {
      output.scrollTop = output.scrollHeight;
    }
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=search], select")) {
      return;
    }
    if (["Enter", "j", "k"].includes(event.key) && !event.repeat) {
      this.keepPlace();
    }
    if (event.key === "/" && !this.dialog.open) {
      event.preventDefault();
      this.table.search.focus();
    } else if (this.listing && (event.key === "j" || event.key === "k")) {
      this.listing.step(event.key === "j" ? 1 : -1);
    } else if (event.key === "j" || event.key === "k") {
      this.go(event.key === "j" ? 1 : -1);
    }
  }
}

setTheme(keptTheme() ? keptTheme() === "dark" : PREFERS_DARK.matches);
PREFERS_DARK.addEventListener("change", () => setTheme(PREFERS_DARK.matches));
addEventListener("DOMContentLoaded", () =>
  new Page(readReport(JSON.parse(document.getElementById("data").textContent))));
