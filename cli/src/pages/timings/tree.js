// The hierarchy of packages, classes and methods, and how a level of it is cut into tiles.

import { totalsOf } from "./model.js";
/** @import { Method } from "./model.js" */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** A package, a class or a method. Its children are found when they are first wanted. */
export class Branch {
  /** @type {Branch[] | undefined} */
  #children;

  /**
   * @param {Method[]} methods
   * @param {string} prefix What their names start with: up to a dot, or a method's whole name.
   * @param {Branch} [parent]
   */
  constructor(methods, prefix, parent) {
    this.methods = methods;
    this.parent = parent;
    this.totals = totalsOf(methods);
    this.isLeaf = parent !== undefined && !prefix.endsWith(".");
    /** @type {string} */
    this.prefix = this.isLeaf ? prefix : sharedPrefix(methods);
    this.label = this.prefix.slice(parent?.prefix.length).replace(/\.$/, "");
  }

  /** @returns {Branch[]} */
  get children() {
    const prefixOf = (/** @type {Method} */ { name }) => {
      return name.slice(0, name.indexOf(".", this.prefix.length) + 1 || undefined);
    };
    this.#children ??= [...Map.groupBy(this.isLeaf ? [] : this.methods, prefixOf)].map(
      ([prefix, methods]) => new Branch(methods, prefix, this),
    );
    return this.#children;
  }
}

/**
 * The longest that ends in a dot, so that a package with only one child takes no level of its own.
 * @param {Method[]} methods
 */
function sharedPrefix(methods) {
  const upToDot = (/** @type {string} */ text) => text.slice(0, text.lastIndexOf(".") + 1);
  let prefix = upToDot(methods[0]?.name ?? "");
  for (const { name } of methods) {
    while (!name.startsWith(prefix)) prefix = upToDot(prefix.slice(0, -1));
  }
  return prefix;
}

/**
 * Cuts a box into tiles that are near to square: they are laid in strips along its shorter side,
 * and a strip takes tiles for as long as that makes its worst one better.
 * @param {number[]} sizes Positive, and the largest first.
 * @param {Box} box
 */
export function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  /** @type {Box[]} */
  const tiles = [];
  while (tiles.length < areas.length) {
    const [start, side] = [tiles.length, Math.min(width, height)];
    const worstRatio = (/** @type {number} */ sum, /** @type {number} */ smallest) => {
      return Math.max((areas[start] * side ** 2) / sum ** 2, sum ** 2 / (smallest * side ** 2));
    };
    let [end, sum] = [start + 1, areas[start]];
    while (worstRatio(sum + areas[end], areas[end]) <= worstRatio(sum, areas[end - 1]))
      sum += areas[end++];

    const [thickness, isColumn] = [sum / side, width >= height];
    let along = 0;
    for (const length of areas.slice(start, end).map((area) => area / thickness)) {
      if (isColumn) tiles.push({ x, y: y + along, width: thickness, height: length });
      else tiles.push({ x: x + along, y, width: length, height: thickness });
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}
