// Follows one value through the passes, in both directions.

import { Succession } from "./succession.js";
import { Flow } from "./values.js";
/** @import { Row, Span, Stage } from "./model.js" */
/** @import { Fate } from "./succession.js" */
/** @import { Mention } from "./values.js" */

/**
 * @typedef {object} Life A value in one pass's column.
 * @property {Stage} stage
 * @property {Mention[]} own Its definition. A register may have several.
 * @property {Mention[]} mentions Those of it, of what it replaced and of what replaced it.
 * @property {Fate[]} fates What this pass did to `own` of the pass before.
 * @property {Mention[]} ousted The values whose place it took in this pass.
 */

/** The passes of one method. It keeps what it has worked out, for the next choice. */
export class Lineage {
  /** @type {Flow[]} */
  #flows = [];
  /** @type {Succession[]} */
  #successions = [];
  #passes;

  /** @param {Stage[]} passes Those that ran. */
  constructor(passes) {
    this.#passes = passes;
  }

  /**
   * The value that is named at a place.
   * @param {Stage} stage
   * @param {Row} row
   * @param {Span} span
   */
  ofSpan(stage, row, span) {
    const start = this.#passes.indexOf(stage) - Number(row.change === "removed");
    const flow = this.#flow(start);
    const mention = flow.mentionsIn(flow.counterpart(row)).find((it) => it.span === span);
    if (!mention || mention.isDefinition) return this.#follow(start, mention ? [mention] : []);
    // Where a register's assignments meet, a later pass has one value for them.
    let /** @type {Mention | undefined} */ use = mention;
    for (let at = start; use; use = this.#passes[++at] && this.#succession(at).successor(use)) {
      const sources = this.#flow(at).ends(use);
      if (sources.length === 1) return this.#follow(at, sources);
    }
    return this.#follow(start, flow.ends(mention));
  }

  /** @param {string[]} names Those of values in the last IR. */
  ofNames(names) {
    const last = this.#passes.length - 1;
    return this.#follow(
      last,
      names.flatMap((name) => this.#flow(last).definitionsOf(name)),
    );
  }

  /** @param {number} at */
  #flow(at) {
    return (this.#flows[at] ??= new Flow(this.#passes[at]));
  }

  /** @param {number} at The pass that does it. */
  #succession(at) {
    return (this.#successions[at] ??= new Succession(this.#flow(at - 1), this.#flow(at)));
  }

  /**
   * @param {number} start
   * @param {Mention[]} definitions
   * @returns {Life[]} One for each pass.
   */
  #follow(start, definitions) {
    /** @type {Life[]} */
    const lives = this.#passes.map((stage) => ({
      stage,
      own: [],
      mentions: [],
      fates: [],
      ousted: [],
    }));
    lives[start].own = definitions;
    lives[start].mentions = this.#withUses(start, definitions);
    for (let at = start; at > 0; at--) this.#stepBack(at, lives[at], lives[at - 1]);
    for (let at = start + 1; at < lives.length; at++) this.#stepOn(at, lives[at - 1], lives[at]);
    for (let at = 1; at < lives.length; at++) {
      const succession = this.#succession(at);
      lives[at].fates = lives[at - 1].own.map((it) => succession.fate(it));
      const forebears = lives[at].own.flatMap((it) => succession.forebears(it));
      lives[at].ousted = forebears.filter((it) => succession.fate(it).kind !== "kept");
    }
    return lives;
  }

  /**
   * @param {number} at
   * @param {Life} life
   * @param {Life} earlier
   */
  #stepBack(at, life, earlier) {
    const [succession, flow] = [this.#succession(at), this.#flow(at - 1)];
    const isKept = (/** @type {Mention} */ it) => succession.fate(it).kind === "kept";
    earlier.own = life.own.flatMap((it) => succession.forebears(it)).filter(isKept);
    const forebears = life.mentions.flatMap((it) => succession.forebears(it));
    // A parameter that the pass made was defined nowhere before, but it was read.
    const uses = new Set(life.mentions.filter((it) => !it.isDefinition));
    const rows = new Set(Array.from(uses, ({ row }) => flow.counterpart(row)));
    const readers = [...rows]
      .flatMap((row) => flow.mentionsIn(row))
      .filter((it) => !it.isDefinition && flow.ends(it).length > 1)
      .filter((it) => uses.has(succession.successor(it) ?? it));
    earlier.mentions = [...new Set([...this.#withUses(at - 1, forebears), ...readers])];
  }

  /**
   * @param {number} at
   * @param {Life} earlier
   * @param {Life} life
   */
  #stepOn(at, earlier, life) {
    const succession = this.#succession(at);
    const fates = earlier.own.map((it) => succession.fate(it));
    life.own = fates.flatMap(({ kind, heirs }) => (kind === "kept" ? heirs : []));
    const definitions = earlier.mentions.filter((it) => it.isDefinition);
    const heirs = definitions.flatMap((it) => succession.fate(it).heirs);
    life.mentions = this.#withUses(at, [...new Set(heirs)]);
  }

  /**
   * @param {number} at
   * @param {Mention[]} definitions
   */
  #withUses(at, definitions) {
    return definitions.flatMap((it) => [it, ...this.#flow(at).ends(it)]);
  }
}
