// The hierarchy of packages, classes and methods. A package's totals are the report's own, since a
// summary lists few of its methods.

import { abridged, formatCount, nameParts, plural } from "../common/format.js";
import { totalsOf } from "./model.js";
/** @import { Group, Method, Report, Totals } from "./model.js" */

/**
 * A family is a package with its subpackages, and a range is some of a branch's children.
 * @typedef {"family" | "package" | "class" | "method" | "unlisted" | "range"} Kind
 *
 * @typedef {object} Facts
 * @property {Kind} kind
 * @property {string} label Tells it from its siblings.
 * @property {string} name Says what it is, in full.
 * @property {Method[]} methods Those that the report lists.
 * @property {Totals} [totals] If they are not those of `methods`.
 * @property {(branch: Branch) => Branch[]} [grow] Finds its children, when they are first wanted.
 *
 * @typedef {{group: Group, index: number, path: string[], methods: Method[]}} Package
 */

export class Branch {
  /** @type {Branch[] | undefined} */
  #children;
  #grow;
  /** @type {Branch | undefined} For a package that has subpackages, all of them together. */
  family;
  /** @type {string | undefined} For a range, the ranks that it starts at and ends before. */
  ranks;

  /**
   * @param {Branch | undefined} parent
   * @param {Facts} facts
   */
  constructor(parent, { kind, label, name, methods, totals, grow }) {
    this.parent = parent;
    this.kind = kind;
    this.label = label;
    this.name = name;
    this.methods = methods;
    this.totals = totals ?? totalsOf(methods);
    this.#grow = grow;
  }

  /** @returns {Branch[]} */
  get children() {
    return (this.#children ??= this.#grow?.(this) ?? []);
  }

  /** @returns {Branch[]} The way from the root to here. */
  get lineage() {
    return [...(this.parent?.lineage ?? []), this];
  }

  /** The keys that name it in the page's address. */
  get address() {
    const steps = this.lineage.slice(1).filter(({ kind }) => kind !== "range");
    return { in: steps.map(({ label }) => label).join("/") || undefined, ranks: this.ranks };
  }

  /**
   * Its children, the largest first.
   * @param {keyof Totals} key
   */
  ranked(key) {
    return this.children.toSorted((a, b) => b.totals[key] - a.totals[key]);
  }

  /**
   * Some of its children as one branch. A range of a range is one of their parent.
   * @param {keyof Totals} key What ranks them.
   * @param {number} start
   * @param {number} end
   * @returns {Branch}
   */
  range(key, start, end) {
    if (this.ranks && this.parent) {
      const offset = parseInt(this.ranks);
      return this.parent.range(key, offset + start, offset + end);
    }
    const members = this.ranked(key).slice(start, end);
    const ranks = `${formatCount(start + 1)} to ${formatCount(start + members.length)}`;
    const range = new Branch(this, {
      kind: "range",
      label: `${formatCount(members.length)} more`,
      name: `${this.name}, ranks ${ranks}`,
      methods: members.flatMap(({ methods }) => methods),
      totals: totalsOf(members.map(({ totals }) => totals)),
      grow: () => members,
    });
    range.ranks = `${start}-${end}`;
    return range;
  }
}

export class Tree {
  /** @type {Branch[]} One for each of the report's packages. */
  packages = [];

  /** @param {Report} report */
  constructor({ by_package, by_method }) {
    const listed = Map.groupBy(by_method, (method) => method.package);
    const packages = by_package.map((group, index) => {
      const path = group.name ? group.name.split(".") : [];
      return { group, index, path, methods: listed.get(index) ?? [] };
    });
    this.root = this.#branch(undefined, packages, 0);
  }

  /**
   * The branch that an address names, or else the nearest above it.
   * @param {URLSearchParams} keys
   * @param {keyof Totals} key What ranks a range.
   */
  find(keys, key) {
    let branch = this.root;
    for (const label of keys.get("in")?.split("/") ?? []) {
      branch = branch.children.find((it) => it.label === label && it.children.length) ?? branch;
    }
    const [start, end] = (keys.get("ranks") ?? "").split("-").map(Number);
    return start < Math.min(end, branch.children.length) ? branch.range(key, start, end) : branch;
  }

  /**
   * A name that leads to only one other takes no level of its own.
   * @param {Branch | undefined} parent
   * @param {Package[]} packages
   * @param {number} start How many parts of their names `parent` stands for.
   */
  #branch(parent, packages, start) {
    const path = packages[0]?.path ?? [];
    let depth = start;
    while (depth < path.length && packages.every((it) => it.path[depth] === path[depth])) depth++;
    const [label, name] = [start, 0].map((first) => path.slice(first, depth).join("."));
    if (packages.length === 1) return this.#package(parent, packages[0], label);

    /** @type {Branch[]} */
    const children = [];
    const family = new Branch(parent, {
      kind: "family",
      label: label || "all",
      name: name ? `${name} with subpackages` : "all packages",
      methods: packages.flatMap(({ methods }) => methods),
      totals: totalsOf(packages.map(({ group }) => group)),
      grow: () => children,
    });
    for (const members of Map.groupBy(packages, (it) => it.path[depth]).values()) {
      children.push(this.#branch(family, members, depth));
    }
    return family;
  }

  /**
   * @param {Branch | undefined} parent
   * @param {Package} its
   * @param {string} label It is empty if the parent is this package with its subpackages.
   */
  #package(parent, { group, index, methods }, label) {
    const isHead = !label && group.name !== "";
    const branch = new Branch(parent, {
      kind: "package",
      label: isHead ? `${parent?.label.split(".").at(-1)}.*` : packageName(label),
      name: isHead ? `${group.name} without subpackages` : packageName(group.name),
      methods,
      totals: group,
      grow: (it) => [...classesOf(it, group.name), ...unlistedOf(it)],
    });
    if (isHead) branch.family = parent;
    return (this.packages[index] = branch);
  }
}

/** @param {string} name */
export function packageName(name) {
  return name || "(unnamed)";
}

/**
 * @param {Branch} parent
 * @param {string} prefix The package's name.
 */
function classesOf(parent, prefix) {
  const classes = Map.groupBy(parent.methods, ({ name }) => nameParts(name)[0].slice(0, -1));
  return Array.from(classes, ([name, methods]) => {
    const label = name.slice(prefix ? prefix.length + 1 : 0);
    return new Branch(parent, { kind: "class", label, name, methods, grow: methodsOf });
  });
}

/** @param {Branch} parent */
function methodsOf(parent) {
  return parent.methods.map((method) => {
    const [holder, simple, type] = nameParts(method.name);
    const label = simple + abridged(type);
    return new Branch(parent, { kind: "method", label, name: holder + label, methods: [method] });
  });
}

/**
 * What a summary leaves out of a package.
 * @param {Branch} parent
 */
function unlistedOf(parent) {
  const [listed, totals] = [totalsOf(parent.methods), totalsOf([parent.totals])];
  for (const key of /** @type {(keyof Totals)[]} */ (Object.keys(totals))) {
    totals[key] = Math.max(totals[key] - listed[key], 0);
  }
  if (!totals.methods) return [];
  const label = plural(totals.methods, "unlisted method");
  const name = `what this summary does not list of ${parent.name}`;
  return [new Branch(parent, { kind: "unlisted", label, name, methods: [], totals })];
}
