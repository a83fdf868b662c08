/* Builds elements. All text reaches the page through here, as text nodes. */
/* exported html, svg, fill, visible, card, block, table, withAllColumns, facts, meter, growingList, whenSized */
"use strict";

/** Drops colour and cursor sequences, and spells out what could hide or reorder text. */
function visible(text) {
  /* eslint-disable no-control-regex */
  return String(text)
    .replace(/\x1b(\[[0-?]*[@-~]|\(B|\]8;[ -~]*(\x07|\x1b\\))/g, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) => {
      const code = character.charCodeAt(0).toString(16);
      return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
    });
  /* eslint-enable no-control-regex */
}

/** Replaces the children. Arrays may nest; what is false, null or undefined is left out. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) {
      element.append(child);
    } else if (child !== false && child !== null && child !== undefined) {
      element.append(visible(child));
    }
  }
  return element;
}

function build(element, classes, attributes, children) {
  if (classes.length) {
    element.setAttribute("class", classes.join(" "));
  }
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (name === "style") {
      Object.assign(element.style, value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, visible(value));
    }
  }
  return fill(element, children);
}

/** html("a.name", {href, click: handler}, ...children) */
function html(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return build(element, classes, attributes, children);
}

function card(id, title, aside, ...children) {
  return html("section.card.stack", { id, tabindex: -1, "aria-label": title },
    html("div.row.spread", {}, html("h2", {}, title), aside && html("span.faint", {}, aside)),
    children);
}

/** Preformatted text, which the keyboard can scroll. */
function block(text) {
  return html("pre", { tabindex: 0 }, text.replace(/\n$/, ""));
}

/** A phone leaves out the "roomy" columns, so it gets a button that brings them back. */
function withAllColumns(element) {
  const flip = ({ target }) => target.setAttribute("aria-pressed", element.classList.toggle("whole"));
  return [element.querySelector("th.roomy") &&
    html("button.chip.plain.all-columns", { "aria-pressed": "false", "click": flip }, "All columns"), element];
}

/** `columns` are [selector, title] pairs. Each row is a list of its cells' contents. */
function table(columns, items, cellsOf, first) {
  const body = html("tbody", {});
  const rowOf = (item) =>
    html("tr", {}, cellsOf(item).map((cell, i) => html(`td${columns[i][0]}`, {}, cell)));
  const head = columns.map(([kind, title]) => html(`th${kind}`, { scope: "col" }, title));
  return [withAllColumns(html("table", {}, html("thead", {}, html("tr", {}, head)), body)),
    growingList(body, items, rowOf, first)];
}

/** Shows the first items in `parent`. Returns the button that shows more, if there are more. */
function growingList(parent, items, render, first) {
  let shown = 0;
  const button = html("button", {});
  const show = (count) => {
    const added = items.slice(shown, shown + count).map((item, i) => render(item, shown + i));
    added.forEach((element) => parent.append(element));
    shown += added.length;
    button.hidden = shown === items.length;
    fill(button, `Show more (${(items.length - shown).toLocaleString("en")} left)`);
    return added;
  };
  button.addEventListener("click", () => {
    const next = show(200)[0];
    next.tabIndex = -1;
    (next.querySelector("a") || next).focus();
  });
  show(first);
  return shown < items.length && button;
}

/** Pairs of a name and a value. Those without a value are left out. */
function facts(pairs) {
  return html("dl.facts", {}, pairs.filter(([, value]) => value).map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value))));
}

function meter(share, tone) {
  return html(`div.meter.${tone}`, { "aria-hidden": "true" },
    html("div", { style: { width: `${100 * share}%` } }));
}

/** An element that holds draw(width), drawn again when its width changes. */
function whenSized(height, draw) {
  const element = html("div", { style: { minHeight: `${height}px`, contain: "inline-size" } });
  let drawn = 0;
  new ResizeObserver(() => {
    if (element.clientWidth && element.clientWidth !== drawn) {
      drawn = element.clientWidth;
      fill(element, draw(drawn));
    }
  }).observe(element);
  return element;
}
