// The table of methods. Only the rows in sight exist: the table sticks to the top of a tall, empty
// element, and is filled anew as that scrolls.

import { button, byId, fill, html } from "../common/dom.js";
import { formatCount, formatShare, formatTime, nameParts, abridged } from "../common/format.js";
import { secondsPerByte } from "./model.js";
import { cell } from "./summary.js";
/** @import { Child } from "../common/dom.js" */
/** @import { Method } from "./model.js" */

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
function nameNode({ name }) {
  const [holder, simple, type] = nameParts(name);
  return html("span", { class: "muted", title: name }, [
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
  /** @type {Method | undefined} */
  #current;
  /** @type {(method: Method) => boolean} */
  #admits = () => true;
  /** All methods are kept sorted, so that typing a search sorts nothing. */
  #sorted;
  #point;

  /**
   * @param {Method[]} methods
   * @param {(method: Method) => void} point Is told of the row under the pointer.
   */
  constructor(methods, point) {
    this.#sorted = [...methods];
    this.#point = point;
    this.#headings = FIELDS.map((field) => {
      return html("th", { scope: "col" }, [button({}, [field.title], () => this.#sortBy(field))]);
    });
    fill(this.#table, [html("thead", {}, [html("tr", {}, this.#headings)]), this.#body]);
    this.#view.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#view);
    this.#sortBy(FIELDS[1]);
  }

  /**
   * Lists some of the methods, and returns them.
   * @param {(method: Method) => boolean} admits
   */
  list(admits) {
    this.#admits = admits;
    const methods = (this.#methods = this.#sorted.filter(admits));
    this.#table.ariaRowCount = String(methods.length + 1);
    // The heading takes a row, and so does the part of one that the view may end with.
    byId("extent", HTMLElement).style.height =
      `${Math.min((methods.length + 2) * ROW_HEIGHT, MAX_EXTENT)}px`;
    this.#view.scrollTop = 0;
    this.#draw();
    return methods;
  }

  /**
   * Scrolls to a method and marks it, if it is listed.
   * @param {Method} method
   */
  reveal(method) {
    const index = this.#methods.indexOf(method);
    if (index < 0) return false;
    this.#current = method;
    this.#view.scrollTop = (index - this.#rowsInSight / 2) / this.#rowsPerPixel;
    this.#view.scrollIntoView({ block: "nearest" });
    this.#draw();
    return true;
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

  get #rowsInSight() {
    return Math.max(Math.floor(this.#view.clientHeight / ROW_HEIGHT) - 1, 1);
  }

  get #rowsPerPixel() {
    const travel = this.#view.scrollHeight - this.#view.clientHeight;
    return Math.max(this.#methods.length - this.#rowsInSight, 0) / Math.max(travel, 1);
  }

  #draw() {
    const start = Math.round(Math.max(this.#view.scrollTop, 0) * this.#rowsPerPixel);
    const rows = this.#methods.slice(start, start + this.#rowsInSight).map((method, index) => {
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
      return row;
    });
    fill(this.#body, rows);
  }
}
