// The treemap. It shows as many levels below one branch as have room, and a click goes down.

import { button, byId, fill, html } from "../common/dom.js";
import { shareTabStop } from "../common/focus.js";
import { formatBytes, formatShare, formatTime, plural } from "../common/format.js";
import { secondsPerByte } from "./model.js";
import { tile } from "./tiling.js";
/** @import { Go, Method, Totals } from "./model.js" */
/** @import { Box } from "./tiling.js" */
/** @import { Branch, Tree } from "./tree.js" */

/** @type {{title: string, key: keyof Totals, format: (size: number) => string}[]} */
const MEASURES = [
  { title: "Time", key: "seconds", format: formatTime },
  { title: "Bytecode", key: "bytecode_bytes", format: formatBytes },
  { title: "Code", key: "code_bytes", format: formatBytes },
];
const [TITLE_HEIGHT, MIN_PARENT_SIDE, TWO_LINES] = [18, 80, 32];
/** Children that are all too small to name are shown as this many ranges. */
const RANGES = 8;
/** How many times the average cost gives the strongest colour. */
const HOTTEST = 2;

export class Treemap {
  #view = byId("treemap", HTMLElement);
  #menu = byId("measure", HTMLSelectElement);
  #measure = MEASURES[0];
  #tree;
  #go;
  #reveal;

  /**
   * @param {Tree} tree
   * @param {Go} go
   * @param {(method: Method) => void} reveal
   */
  constructor(tree, go, reveal) {
    this.#tree = tree;
    this.#go = go;
    this.#reveal = reveal;
    /** The branch that fills the view. */
    this.top = tree.root;
    fill(
      this.#menu,
      MEASURES.map(({ title }) => html("option", {}, [title])),
    );
    this.#menu.addEventListener("change", () => go({ area: this.#menu.value, ranks: undefined }));
    this.#view.addEventListener("pointerleave", () => this.#caption(this.top));
    new ResizeObserver(() => this.#draw()).observe(this.#view);
  }

  /** @param {URLSearchParams} keys */
  show(keys) {
    this.#measure = MEASURES.find(({ title }) => title === keys.get("area")) ?? MEASURES[0];
    this.#menu.value = this.#measure.title;
    this.top = this.#tree.find(keys, this.#measure.key);
    this.#draw();
  }

  /** @param {Branch} branch */
  #enter(branch) {
    if (branch.kind === "method") this.#reveal(branch.methods[0]);
    else this.#go(((branch.kind === "unlisted" && branch.parent) || branch).address);
  }

  #draw() {
    this.#caption(this.top);
    const crumbs = this.top.lineage.flatMap((branch) => [
      html("span", {}, ["›"]),
      button({}, [branch.label], () => this.#enter(branch)),
    ]);
    fill(byId("crumbs", HTMLElement), crumbs.slice(1));
    const box = { x: 0, y: 0, width: this.#view.clientWidth, height: this.#view.clientHeight };
    const nests = this.#partsOfTop(box).map(([branch, place]) => this.#nest(branch, place));
    // The keyboard goes down one level at a time.
    shareTabStop(nests.map(([outermost]) => outermost));
    fill(this.#view, nests.flat());
  }

  /**
   * @param {Branch} parent
   * @param {Box} box
   * @param {Branch[]} branches Its children or ranges of them, the largest first.
   * @param {number[]} starts The rank at which each of those starts.
   * @returns {[Branch, Box][]}
   */
  #parts(parent, box, branches, starts = [...branches.keys()]) {
    const { key } = this.#measure;
    const { tiles, rest } = tile(
      branches.map(({ totals }) => totals[parent.totals[key] ? key : "methods"]),
      box,
    );
    /** @type {[Branch, Box][]} */
    const parts = tiles.map((place, index) => [branches[index], place]);
    if (!rest || !branches.length) return parts;
    const others = branches.slice(tiles.length);
    const range = () => parent.range(key, starts[tiles.length], parent.children.length);
    return [...parts, [others.length === 1 ? others[0] : range(), rest]];
  }

  /**
   * Unlike an inner level, the top must lead further even if none of its children can be named.
   * @param {Box} box
   */
  #partsOfTop(box) {
    const [{ top }, { key }] = [this, this.#measure];
    const children = top.ranked(key);
    const parts = this.#parts(top, box, children);
    if (parts.length !== 1 || children.length === 1) return parts;
    const length = Math.ceil(children.length / RANGES);
    const starts = [...children.keys()].filter((rank) => rank % length === 0);
    const ranges = starts.map((it) => top.range(key, it, Math.min(it + length, children.length)));
    return this.#parts(top, box, ranges, starts);
  }

  /**
   * A branch's tile, and those within it.
   * @param {Branch} branch
   * @param {Box} box
   * @returns {HTMLElement[]}
   */
  #nest(branch, box) {
    const { x, y, width, height } = box;
    const node = this.#tile(branch, box);
    if (branch.kind === "range" || Math.min(width, height) < MIN_PARENT_SIDE) return [node];
    const inner = {
      x: x + 2,
      y: y + TITLE_HEIGHT,
      width: width - 4,
      height: height - TITLE_HEIGHT - 2,
    };
    const parts = this.#parts(branch, inner, branch.ranked(this.#measure.key));
    const [last, place] = parts.at(-1) ?? [];
    // An inner level that is mostly nameless says less than its parent's one tile.
    const isVague = last?.kind === "range" && place && place.height > inner.height / 2;
    if (isVague || parts.length < 2) return [node];
    node.classList.add("parent", "low");
    return [node, ...parts.flatMap(([child, its]) => this.#nest(child, its))];
  }

  /**
   * @param {Branch} branch
   * @param {Box} box
   */
  #tile(branch, { x, y, width, height }) {
    const { key, format } = this.#measure;
    const ratio = secondsPerByte(branch.totals) / secondsPerByte(this.#tree.root.totals);
    const heat = Math.log(ratio) / Math.log(HOTTEST) || 0;
    const place = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    const attributes = {
      class: `tile ${branch.kind} ${heat < 0 ? "cool" : "hot"} ${height < TWO_LINES ? "low" : ""}`,
      style: `${place}; --heat: ${Math.min(Math.abs(heat), 1).toFixed(2)}`,
      "aria-label": this.#describe(branch),
      tabindex: -1,
    };
    const texts = [
      html("span", {}, [branch.label]),
      html("small", {}, [format(branch.totals[key])]),
    ];
    const node = button(attributes, texts, () => this.#enter(branch));
    for (const event of ["focus", "pointermove"]) {
      node.addEventListener(event, () => this.#caption(branch));
    }
    return node;
  }

  /** @param {Branch} branch */
  #caption(branch) {
    fill(byId("tile-caption", HTMLElement), [this.#describe(branch)]);
  }

  /** @param {Branch} branch */
  #describe({ name, totals }) {
    const share = formatShare(totals.seconds / this.#tree.root.totals.seconds);
    const facts = [
      name,
      `${formatTime(totals.seconds)} (${share} of methods' time)`,
      plural(totals.methods, "method"),
      `${formatBytes(totals.bytecode_bytes)} of bytecode`,
      `${formatBytes(totals.code_bytes)} of code`,
    ];
    return facts.join(" · ");
  }
}
