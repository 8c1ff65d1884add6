// One stage's column: its heading, its rows, its remarks, and a cursor for the keyboard.

import { button, fill, html } from "../common/dom.js";
import { abridged } from "../common/format.js";
import { textOf } from "./model.js";
import { remarkButtons, remarkCounts } from "./remarks.js";
/** @import { Choice, Trace } from "./follow.js" */
/** @import { Change, Row, Span, Stage } from "./model.js" */

/** The browser lays out only the chunks that are in sight. */
const CHUNK_ROWS = 100;
/** A pane is wide enough for this share of its lines, up to a limit. The others are wrapped. */
const [UNWRAPPED_SHARE, MAX_COLUMNS] = [0.95, 48];
/** @type {Change[]} */
const CHANGES = ["added", "removed", "changed", "moved"];

/**
 * How many rows a stage has added, removed, changed and moved.
 * @param {Stage} stage
 */
export function changeCounts({ rows }) {
  return CHANGES.flatMap((change) => {
    const count = rows.filter((row) => row.change === change).length;
    const attributes = { class: `count ${change}`, title: `${count} ${change}` };
    return count ? [html("span", attributes, [String(count)])] : [];
  });
}

/**
 * The length that a share of the texts do not exceed.
 * @param {(string | null | undefined)[]} texts
 * @param {number} share
 */
function width(texts, share) {
  const lengths = Uint32Array.from(texts, (text) => text?.length ?? 0).sort();
  return lengths[Math.ceil(share * lengths.length) - 1] ?? 0;
}

export class Pane {
  /** @type {HTMLElement[]} One for each row, while the pane is open. */
  #nodes = [];
  #cursor = 0;
  /** @type {Span | undefined} */
  #cursorSpan;
  /** @type {Trace | undefined} */
  #trace;
  #hasFullNames = false;
  #heading;
  #list;
  #remarks;
  #choose;

  /**
   * @param {Stage} stage
   * @param {number} number Tells it from the other panes.
   * @param {(choice: Choice, isByArrow?: boolean) => void} choose
   */
  constructor(stage, number, choose) {
    const { title, state, language } = stage.column;
    this.stage = stage;
    this.#choose = choose;
    const changes =
      state === "listed" ? changeCounts(stage) : [html("span", { class: "muted" }, [state])];
    const counts = [...changes, ...remarkCounts(stage)];
    this.#heading = button({}, [title, ...counts], () => this.setOpen(!this.isOpen));
    this.#heading.disabled = state === "skipped";
    const attributes = { id: `rows-${number}`, class: "rows", role: "listbox", tabindex: 0 };
    this.#list = html("div", { ...attributes, "aria-label": title });
    this.#list.addEventListener("click", (event) => this.#click(event));
    this.#list.addEventListener("keydown", (event) => this.#press(event));
    this.#remarks = html("div", {
      class: "remarks",
      role: "group",
      "aria-label": `${title}: remarks`,
    });
    this.node = html("section", { class: `pane ${language} ${state}`, "data-stage": title }, [
      html("h2", {}, [this.#heading]),
      this.#list,
      this.#remarks,
    ]);
    // A browser is content if a sliver of what has the focus is in sight.
    this.node.addEventListener("focusin", () => {
      if (!this.node.querySelector(":focus-visible")) return;
      this.node.scrollIntoView({ block: "nearest", inline: "nearest" });
    });
    this.setOpen(false);
  }

  get isOpen() {
    return this.#heading.ariaExpanded === "true";
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.#heading.ariaExpanded = String(isOpen);
    this.node.classList.toggle("folded", !isOpen);
    this.#render();
  }

  /** Opens it, and takes the reader and the keyboard there. */
  visit() {
    this.setOpen(true);
    this.node.scrollIntoView({ block: "nearest", inline: "center" });
    this.#list.focus({ preventScroll: true });
  }

  /** @param {boolean} hasFullNames */
  setFullNames(hasFullNames) {
    this.#hasFullNames = hasFullNames;
    this.#render();
  }

  /**
   * Marks what is tied to the choice, and brings it into sight.
   * @param {Trace | undefined} trace
   */
  show(trace) {
    this.#trace = trace;
    const { rows } = this.stage;
    this.stage.remarks.forEach((remark, index) => {
      const node = this.#remarks.children[index];
      if (node) node.ariaCurrent = String(remark === trace?.choice.remark);
    });
    this.#nodes.forEach((node, index) => {
      const tie = trace?.ties.get(rows[index]);
      if (tie) node.dataset.tie = tie;
      else delete node.dataset.tie;
      const mentions = trace?.mentions.get(rows[index]);
      rows[index].line.spans.forEach((span, place) => {
        if (span[0] !== "value" && span[0] !== "link") return;
        node.lastElementChild?.children[place].classList.toggle("followed", !!mentions?.has(span));
      });
    });
    if (!trace) return;
    const firstWith = (/** @type {string} */ tie) =>
      rows.findIndex((row) => trace.ties.get(row) === tie);
    const places = [
      rows.findIndex((row) => row === trace.target),
      firstWith("same"),
      firstWith("near"),
    ];
    this.#moveCursor(places.find((index) => index >= 0) ?? -1);
  }

  #render() {
    const rows = this.isOpen ? this.stage.rows : [];
    this.#nodes = rows.map((row, index) => this.#rowNode(row, index));
    const chunks = [];
    for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
      const nodes = this.#nodes.slice(start, start + CHUNK_ROWS);
      chunks.push(html("div", { class: "chunk", style: `--rows: ${nodes.length}` }, nodes));
    }
    const columns = width(
      this.#nodes.map((node) => node.lastChild?.textContent),
      UNWRAPPED_SHARE,
    );
    this.#list.style.setProperty("--columns", String(Math.min(columns, MAX_COLUMNS)));
    this.#list.style.setProperty(
      "--margin",
      String(
        width(
          rows.map(({ line }) => line.margin),
          1,
        ),
      ),
    );
    fill(this.#list, chunks);
    const remarks = remarkButtons(this.stage, this.#hasFullNames, (remark) =>
      this.#choose({ stage: this.stage, remark }),
    );
    fill(this.#remarks, this.isOpen ? remarks : []);
    this.show(this.#trace);
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  #rowNode({ line, change, before }, index) {
    const old = before && new Set(before.spans.map(([, text]) => text));
    const spans = line.spans.map(([style, text]) => {
      const isName = style === "symbol" || style === "note";
      const shown = isName && !this.#hasFullNames ? abridged(text) : text;
      const isNew = old && style !== "plain" && !old.has(text);
      const title = shown === text ? undefined : text;
      return html("span", { class: isNew ? `${style} new` : style, title }, [shown]);
    });
    const attributes = {
      id: `${this.#list.id}-${index}`,
      class: `row ${line.role} ${change ?? ""}`,
      role: "option",
      title: before && `was: ${textOf(before)}`,
      "aria-description": change,
    };
    return html("div", attributes, [
      html("span", { class: "margin" }, [line.margin ?? ""]),
      html("span", { class: "text" }, spans),
    ]);
  }

  /** @param {number} index */
  #moveCursor(index) {
    const node = this.#nodes[index];
    if (!node) return;
    this.#nodes[this.#cursor]?.removeAttribute("aria-selected");
    if (index !== this.#cursor) this.#cursorSpan = undefined;
    this.#cursor = index;
    node.ariaSelected = "true";
    this.#list.setAttribute("aria-activedescendant", node.id);
    // `scrollIntoView` would also move the panes sideways.
    const [row, view] = [node.getBoundingClientRect(), this.#list.getBoundingClientRect()];
    if (row.top < view.top || row.bottom > view.bottom) {
      this.#list.scrollTop += row.top - view.top - view.height / 3;
    }
  }

  /**
   * @param {number} index
   * @param {Span} [span]
   * @param {boolean} isByArrow
   */
  #chooseRow(index, span, isByArrow = false) {
    this.#moveCursor(index);
    this.#cursorSpan = span;
    this.#choose({ stage: this.stage, row: this.stage.rows[index], span }, isByArrow);
  }

  /** @param {MouseEvent} event */
  #click({ target }) {
    if (!(target instanceof Element) || document.getSelection()?.isCollapsed === false) return;
    const node = target.closest(".row");
    const index = this.#nodes.findIndex((it) => it === node);
    if (index < 0) return;
    const place = [...(node?.lastElementChild?.children ?? [])].indexOf(target);
    this.#chooseRow(index, this.stage.rows[index].line.spans[place]);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const last = this.stage.rows.length - 1;
    if (last < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const { line } = this.stage.rows[this.#cursor];
    const goTo = (/** @type {number} */ index) =>
      this.#chooseRow(Math.max(0, Math.min(index, last)), undefined, true);
    const turn = (/** @type {number} */ step) => {
      const stops = [undefined, ...line.spans.filter(([style]) => style === "value")];
      const place = Math.max(stops.indexOf(this.#cursorSpan), 0);
      this.#chooseRow(this.#cursor, stops.at((place + step) % stops.length), true);
    };
    const isOnRow = this.#nodes[this.#cursor].ariaSelected === "true";
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowDown: () => goTo(this.#cursor + Number(isOnRow)),
      ArrowUp: () => goTo(this.#cursor - 1),
      PageDown: () => goTo(this.#cursor + 20),
      PageUp: () => goTo(this.#cursor - 20),
      Home: () => goTo(0),
      End: () => goTo(last),
      ArrowRight: () => turn(1),
      ArrowLeft: () => turn(-1),
      Enter: () =>
        this.#chooseRow(
          this.#cursor,
          line.spans.find(([style]) => style === "link"),
        ),
    };
    if (actions[event.key]) event.preventDefault();
    actions[event.key]?.();
  }
}
