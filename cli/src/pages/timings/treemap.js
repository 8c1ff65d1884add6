// The treemap. It shows as many levels below one package or class as have room, and a click goes down.

import { button, byId, fill, html } from "../common/dom.js";
import {
  formatBytes,
  formatCount,
  formatShare,
  formatTime,
  plural,
  abridged,
} from "../common/format.js";
import { secondsPerByte } from "./model.js";
import { Branch, squarify } from "./tree.js";
/** @import { Method, SetFilter, Totals } from "./model.js" */
/** @import { Box } from "./tree.js" */

/** @type {{title: string, key: keyof Totals, format: (size: number) => string}[]} */
const MEASURES = [
  { title: "Time", key: "seconds", format: formatTime },
  { title: "Bytecode", key: "bytecode_bytes", format: formatBytes },
  { title: "Code", key: "code_bytes", format: formatBytes },
];
/** Smaller tiles, in square pixels, are joined into one. */
const MIN_AREA = 150;
const [TITLE_HEIGHT, MIN_PARENT_SIDE] = [18, 80];
/** How many times the average cost gives the strongest colour. */
const HOTTEST = 2;

export class Treemap {
  #view = byId("treemap", HTMLElement);
  #menu = byId("measure", HTMLSelectElement);
  #root;
  #top;
  #setFilter;
  #reveal;

  /**
   * @param {Method[]} methods
   * @param {SetFilter} setFilter
   * @param {(method: Method) => void} reveal
   */
  constructor(methods, setFilter, reveal) {
    this.#root = this.#top = new Branch(methods, "");
    this.#setFilter = setFilter;
    this.#reveal = reveal;
    fill(
      this.#menu,
      MEASURES.map(({ title }) => html("option", {}, [title])),
    );
    this.#menu.addEventListener("change", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#view);
  }

  /** Goes back to the top. */
  reset() {
    this.#top = this.#root;
    this.#draw();
  }

  /** @param {Branch} branch */
  #enter(branch) {
    if (branch.isLeaf) return this.#reveal(branch.methods[0]);
    const { prefix } = (this.#top = branch);
    const filter = {
      label: `${prefix}*`,
      admits: (/** @type {Method} */ { name }) => name.startsWith(prefix),
    };
    this.#setFilter("package", branch === this.#root ? undefined : filter);
    this.#draw();
    // The button that was pressed is gone, and the keyboard must not lose its place.
    this.#view.querySelector("button")?.focus({ preventScroll: true });
  }

  #draw() {
    const crumbs = [];
    for (let /** @type {Branch | undefined} */ next = this.#top; next; next = next.parent) {
      const branch = next;
      crumbs.unshift(
        html("span", {}, ["›"]),
        button({}, [branch.label || "all"], () => this.#enter(branch)),
      );
    }
    fill(byId("crumbs", HTMLElement), crumbs.slice(1));
    const box = { x: 0, y: 0, width: this.#view.clientWidth, height: this.#view.clientHeight };
    fill(this.#view, this.#tiles(this.#top, box));
  }

  /**
   * @param {Branch} parent
   * @param {Box} box
   * @returns {HTMLElement[]}
   */
  #tiles(parent, box) {
    const { key, format } = MEASURES[this.#menu.selectedIndex];
    const least = (parent.totals[key] * MIN_AREA) / (box.width * box.height);
    const { large = [], small = [] } = Object.groupBy(parent.children, ({ totals }) =>
      totals[key] > least ? "large" : "small",
    );
    const rest = small.reduce((sum, { totals }) => sum + totals[key], 0);
    // An inner level that is mostly crumbs says less than its parent's one tile.
    if (parent !== this.#top && rest > parent.totals[key] / 2) return [];
    const parts = large.map((branch) => ({ branch, size: branch.totals[key] }));
    if (rest > 0) parts.push({ branch: parent, size: rest });
    parts.sort((a, b) => b.size - a.size);

    const tiles = squarify(
      parts.map(({ size }) => size),
      box,
    );
    return parts.flatMap(({ branch, size }, index) => {
      const label =
        branch === parent ? `${formatCount(small.length)} more` : abridged(branch.label);
      const node = this.#tile(branch, tiles[index], label, format(size));
      const { x, y, width, height } = tiles[index];
      if (branch === parent || Math.min(width, height) < MIN_PARENT_SIDE) return [node];
      const inner = {
        x: x + 2,
        y: y + TITLE_HEIGHT,
        width: width - 4,
        height: height - TITLE_HEIGHT - 2,
      };
      const children = this.#tiles(branch, inner);
      node.classList.toggle("parent", children.length > 0);
      return [node, ...children];
    });
  }

  /**
   * @param {Branch} branch
   * @param {Box} box
   * @param {string} label
   * @param {string} figure
   */
  #tile(branch, { x, y, width, height }, label, figure) {
    const [{ totals, methods, prefix }, whole] = [branch, this.#root.totals];
    const heat = Math.log(secondsPerByte(totals) / secondsPerByte(whole)) / Math.log(HOTTEST) || 0;
    const facts = [
      prefix.replace(/\.$/, "") || "all",
      `${formatTime(totals.seconds)} (${formatShare(totals.seconds / whole.seconds)})`,
      plural(methods.length, "method"),
      `${formatBytes(totals.bytecode_bytes)} of bytecode`,
      `${formatBytes(totals.code_bytes)} of code`,
    ];
    const place = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    const attributes = {
      class: `tile ${heat < 0 ? "cool" : "hot"}`,
      style: `${place}; --heat: ${Math.min(Math.abs(heat), 1).toFixed(2)}`,
      title: facts.join(" · "),
      // The keyboard goes down one level at a time.
      tabindex: branch.parent === this.#top ? 0 : -1,
    };
    const text = html("span", {}, [
      label,
      ...(height > 32 && width > 48 ? [html("small", {}, [figure])] : []),
    ]);
    return button(attributes, width > 30 && height > 16 ? [text] : [], () => this.#enter(branch));
  }
}
