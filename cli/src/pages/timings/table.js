// The table of methods. Only the rows in sight exist: the table sticks to the top of a tall, empty
// element, and is filled anew as that scrolls.

import { button, byId, fill, html } from "../common/dom.js";
import { stepByKey } from "../common/focus.js";
import { formatCount, formatShare, formatTime, nameParts, abridged } from "../common/format.js";
import { cell } from "./cells.js";
import { secondsPerByte } from "./model.js";
/** @import { Child } from "../common/dom.js" */
/** @import { Method } from "./model.js" */

/** That of a row whose name takes one line. */
const ROW_HEIGHT = 24;
/** Browsers refuse elements that are much taller. Past this, a pixel scrolls more than a pixel. */
const MAX_EXTENT = 8_000_000;

/**
 * @typedef {object} Field
 * @property {string} title
 * @property {(method: Method) => number | string} key What it is sorted by.
 * @property {boolean} [isText] Text ascends at first, and numbers descend.
 * @property {(method: Method) => Child} show
 */

/** @type {Field[]} */
const FIELDS = [
  { title: "Method", key: (it) => it.name, isText: true, show: nameNode },
  { title: "Time", key: (it) => it.seconds, show: (it) => formatTime(it.seconds) },
  {
    title: "Bytecode",
    key: (it) => it.bytecode_bytes,
    show: (it) => formatCount(it.bytecode_bytes),
  },
  { title: "Code", key: (it) => it.code_bytes, show: (it) => formatCount(it.code_bytes) },
  { title: "Per byte", key: secondsPerByte, show: (it) => formatTime(secondsPerByte(it)) },
  {
    title: "Worst stage",
    key: (it) => it.worst_stage,
    isText: true,
    show: (it) => `${it.worst_stage} ${formatShare(it.worst_stage_seconds / it.seconds)}`,
  },
];

/** @param {Method} method */
export function nameNode({ name }) {
  const [holder, simple, type] = nameParts(name);
  return html("span", { class: "signature muted", title: name }, [
    holder,
    html("strong", {}, [simple]),
    abridged(type),
  ]);
}

export class MethodTable {
  #view = byId("methods", HTMLElement);
  #table = byId("method-table", HTMLTableElement);
  #body = html("tbody");
  #headings;
  /** @type {Method[]} */
  #methods = [];
  /** @type {Method[]} */
  #inSight = [];
  /** The index of the first row in sight, when the last one is. */
  #lastStart = 0;
  /** @type {Method | undefined} */
  #current;
  /** @type {(method: Method) => boolean} */
  #admits = () => true;
  /** All methods are kept sorted, so that typing a search sorts nothing. */
  #sorted;
  #point;
  #choose;

  /**
   * @param {Method[]} methods
   * @param {(method: Method) => void} point Is told of the row under the pointer.
   * @param {(method: Method, isByKey: boolean) => void} choose
   */
  constructor(methods, point, choose) {
    this.#sorted = [...methods];
    this.#point = point;
    this.#choose = choose;
    this.#headings = FIELDS.map((field) => {
      return html("th", { scope: "col" }, [button({}, [field.title], () => this.#sortBy(field))]);
    });
    fill(this.#table, [html("thead", {}, [html("tr", {}, this.#headings)]), this.#body]);
    this.#view.addEventListener("scroll", () => this.#draw());
    this.#view.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#measure()).observe(this.#view);
    this.#sortBy(FIELDS[1]);
  }

  /**
   * Lists some of the methods, and returns them.
   * @param {(method: Method) => boolean} admits
   */
  list(admits) {
    this.#admits = admits;
    this.#methods = this.#sorted.filter(admits);
    this.#table.ariaRowCount = String(this.#methods.length + 1);
    this.#view.scrollTop = 0;
    this.#measure();
    return this.#methods;
  }

  /**
   * Marks a method, and scrolls to it if it is listed.
   * @param {Method | undefined} method
   */
  mark(method) {
    this.#current = method;
    const index = method ? this.#methods.indexOf(method) : -1;
    this.#draw();
    if (!method || index < 0 || this.#inSight.includes(method)) return;
    const isBelow = index > this.#start;
    const start = isBelow ? index + 1 - this.#fillUpTo(index + 1) : index;
    this.#view.scrollTop = (start / this.#lastStart) * this.#travel;
    this.#draw();
  }

  focus() {
    this.#view.focus({ preventScroll: true });
  }

  /** @param {Field} field */
  #sortBy(field) {
    const heading = this.#headings[FIELDS.indexOf(field)];
    const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : field.isText;
    for (const other of this.#headings) other.ariaSort = null;
    heading.ariaSort = isAscending ? "ascending" : "descending";
    const sign = isAscending ? 1 : -1;
    this.#sorted.sort((a, b) => {
      const [first, second] = [field.key(a), field.key(b)];
      return first === second ? 0 : first < second ? -sign : sign;
    });
    this.list(this.#admits);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // The view scrolls sideways on a narrow screen.
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") return;
    const marked = this.#current ? this.#methods.indexOf(this.#current) : -1;
    const from = marked < 0 ? this.#start - 1 : marked;
    const index = stepByKey(event, from, this.#methods.length, this.#inSight.length);
    if (index === undefined) return;
    event.preventDefault();
    this.#choose(this.#methods[index], true);
  }

  get #travel() {
    return Math.min(this.#lastStart * ROW_HEIGHT, MAX_EXTENT);
  }

  get #start() {
    const share = Math.max(this.#view.scrollTop, 0) / Math.max(this.#travel, 1);
    return Math.round(Math.min(share, 1) * this.#lastStart);
  }

  get #mostInSight() {
    return Math.ceil(this.#view.clientHeight / ROW_HEIGHT);
  }

  /** Long names wrap, so only laying out the last rows tells how far there is to scroll. */
  #measure() {
    this.#lastStart = this.#methods.length - this.#fillUpTo(this.#methods.length);
    byId("extent", HTMLElement).style.height = `${this.#view.clientHeight + this.#travel}px`;
    this.#draw();
  }

  /**
   * Fills the view with the rows before `end`, and says how many fit.
   * @param {number} end
   */
  #fillUpTo(end) {
    this.#fill(Math.max(end - this.#mostInSight, 0), end, "firstElementChild");
    return this.#body.childElementCount;
  }

  #draw() {
    const start = this.#start;
    this.#fill(start, start + this.#mostInSight, "lastElementChild");
    this.#inSight = this.#methods.slice(start, start + this.#body.childElementCount);
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {"firstElementChild" | "lastElementChild"} spare The end that loses what does not fit.
   */
  #fill(start, end, spare) {
    const rows = this.#methods.slice(start, end).map((method, index) => {
      const attributes = {
        "aria-rowindex": start + index + 2,
        "aria-current": method === this.#current,
      };
      const row = html(
        "tr",
        attributes,
        FIELDS.map((field) => cell(field.show(method))),
      );
      row.addEventListener("pointerenter", () => this.#point(method));
      row.addEventListener("click", () => {
        if (document.getSelection()?.isCollapsed !== false) this.#choose(method, false);
      });
      return row;
    });
    fill(this.#body, rows);
    while (this.#body.childElementCount > 1 && this.#table.offsetHeight > this.#view.clientHeight) {
      this.#body[spare]?.remove();
    }
  }
}
