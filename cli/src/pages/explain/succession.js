// What one pass made of each value: it stayed, it gave way to others, or it was removed.
//
// The IR keeps no record of replacements. They show in the uses: where a line does the same as
// before with another operand, that operand has taken the old one's place.

import { operationOf, textOf } from "./model.js";
/** @import { Line, Row } from "./model.js" */
/** @import { Flow, Mention } from "./values.js" */

/**
 * @typedef {object} Fate
 * @property {"kept" | "merged" | "replaced" | "removed"} kind Only constants are merged.
 * @property {Mention[]} heirs
 */

/** @type {Fate} */
const REMOVED = { kind: "removed", heirs: [] };

export class Succession {
  /** @type {Map<Mention, Fate>} */
  #fates = new Map();
  /** @type {Map<Mention | undefined, Mention[]> | undefined} */
  #forebears;
  #constants;
  #before;
  #after;

  /**
   * @param {Flow} before
   * @param {Flow} after
   */
  constructor(before, after) {
    this.#before = before;
    this.#after = after;
    this.#constants = Map.groupBy(after.definitions, literalOf);
  }

  /**
   * @param {Mention} definition
   * @returns {Fate}
   */
  fate(definition) {
    if (!this.#fates.has(definition)) {
      // Moves may form a cycle.
      this.#fates.set(definition, REMOVED);
      this.#fates.set(definition, this.#judge(definition));
    }
    return this.#fates.get(definition) ?? REMOVED;
  }

  /**
   * The earlier definitions of which this one is the only heir.
   * @param {Mention} definition
   */
  forebears(definition) {
    this.#forebears ??= Map.groupBy(this.#before.definitions, (earlier) => {
      const { heirs } = this.fate(earlier);
      return heirs.length === 1 ? heirs[0] : undefined;
    });
    return this.#forebears.get(definition) ?? [];
  }

  /**
   * What stands where a use stood.
   * @param {Mention} use
   */
  successor(use) {
    const row = this.#after.counterpart(use.row);
    const [old, now] = [slotsOf(this.#before, use.row), slotsOf(this.#after, row)];
    const slot = [...old].find(([, mention]) => mention === use)?.[0] ?? "";
    if (!row || slot.includes(" ")) return now.get(slot);

    const operands = (/** @type {Map<string, Mention>} */ slots) =>
      [...slots].filter(([key]) => !key.includes(" ")).map(([, mention]) => mention);
    if (headOf(use.row.line) !== headOf(row.line)) return undefined;
    const [from, to] = [operands(old), operands(now)];
    // Operands may also have changed sides.
    const isSwapped = from.length === 2 && from.some((it, at) => it.name === to[1 - at]?.name);
    if (isSwapped && from.every((it, at) => it.name !== to[at]?.name)) to.reverse();
    const isRewritten = from.some((it, at) => !to[at] || !this.#mayBeEqual(it, to[at]));
    return isRewritten ? undefined : to[from.indexOf(use)];
  }

  /**
   * @param {Mention} old
   * @param {Mention} now
   */
  #mayBeEqual(old, now) {
    const [was, is] = [this.#before.ends(old), this.#after.ends(now)];
    const literal = was.length === 1 && literalOf(was[0]);
    return !literal || is.some((it) => literalOf(it) === literal);
  }

  /**
   * @param {Mention} definition
   * @returns {Fate}
   */
  #judge(definition) {
    const { row, name } = definition;
    const [before, after] = [this.#before, this.#after];
    const there = after.mentionsIn(after.counterpart(row)).filter((it) => it.isDefinition);
    const same = there.find((it) => row.line.role !== "label" || it.name === name);
    if (same) return { kind: "kept", heirs: [same] };

    const uses = before.ends(definition).filter((use) => before.ends(use).length === 1);
    const readers = uses.flatMap((use) => this.successor(use) ?? []);
    const heirs = [...new Set(readers.flatMap((use) => after.ends(use)))];
    // A parameter may get a new name, and an inlined call's result becomes a parameter.
    const reborn = heirs.find((it) => (there.includes(it) || it.name === name) && this.#isNew(it));
    if (reborn) return { kind: "kept", heirs: [reborn] };

    const literal = literalOf(definition);
    if (literal) {
      const isReachable = after.counterpart(before.rowsOf(row.block)[0]);
      const twins = heirs.length
        ? heirs.filter((it) => literalOf(it) === literal)
        : isReachable && this.#constants.get(literal);
      return twins?.length === 1 ? { kind: "merged", heirs: twins } : REMOVED;
    }
    if (!heirs.length && operationOf(row.line) === "move") {
      const sources = before.ends(before.mentionsIn(row)[0]);
      if (sources.length === 1) heirs.push(...this.fate(sources[0]).heirs);
    }
    return heirs.length ? { kind: "replaced", heirs } : REMOVED;
  }

  /** @param {Mention} parameter */
  #isNew({ row, name }) {
    const earlier = this.#before.mentionsIn(this.#before.counterpart(row));
    return row.line.role === "label" && !earlier.some((it) => it.name === name);
  }
}

/**
 * A constant's kind and value.
 * @param {Mention} definition
 */
function literalOf({ row, name }) {
  return operationOf(row.line) === "const" ? textOf(row.line).slice(name.length) : undefined;
}

/**
 * What a line does, without its values and its edges.
 * @param {Line} line
 */
function headOf({ spans }) {
  const end = spans.findIndex(([style]) => style === "link");
  const head = spans.slice(0, end < 0 ? undefined : end);
  return head.map(([style, text]) => (style === "value" ? "" : text)).join();
}

/**
 * A row's uses by their purposes: an operand's number, or an edge's and the parameter that it feeds.
 * @param {Flow} flow
 * @param {Row | undefined} row
 */
function slotsOf(flow, row) {
  /** @type {Map<string, Mention>} */
  const slots = new Map();
  const uses = new Map(flow.mentionsIn(row).map((it) => [it.span, it]));
  /** @type {Mention[] | undefined} */
  let parameters;
  let [edge, place] = [0, 0];
  for (const span of row?.line.spans ?? []) {
    const use = uses.get(span);
    if (span[0] === "link") {
      [parameters, edge, place] = [flow.mentionsIn(flow.rowsOf(span[1])[0]), edge + 1, 0];
    } else if (use && !use.isDefinition) {
      slots.set(parameters ? `${edge} ${parameters[place++]?.name}` : String(place++), use);
    }
  }
  return slots;
}
