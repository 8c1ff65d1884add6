// Follows a value, a block or a line through all stages.

import { abridged, plural } from "../common/format.js";
import { definedBy, survivors, textOf, wordsOf } from "./model.js";
/** @import { Row, Span, Stage, Story } from "./model.js" */

/**
 * @typedef {{stage: Stage, row: Row, span?: Span}} Choice What was clicked.
 * @typedef {"same" | "near"} Tie A row is the thing itself, or it uses it or lies within it.
 */

/** All that is tied to one choice. */
export class Trace {
  /** @type {Map<Row, Tie>} */
  ties = new Map();
  /** @type {Map<Stage, Set<string>>} The names that the value or block has in each stage. */
  names = new Map();
  /** @type {string[]} What became of it, in words. */
  events = [];

  /**
   * @param {Story} story
   * @param {Stage[]} stages
   * @param {Choice} choice
   */
  constructor(story, stages, choice) {
    const of = (/** @type {string} */ language) =>
      stages.filter(({ column }) => column.language === language && column.state !== "skipped");
    this.bytecode = of("bytecode");
    this.passes = of("ir");
    this.cranelift = of("cranelift");
    this.machine = of("machine");
    this.final = this.passes.slice(-1);
    /** What the machine code was made from. Baseline code does not go through Cranelift IR. */
    this.lowest = this.cranelift.length ? this.cranelift : this.final;
    this.story = story;

    const { stage, row, span } = choice;
    const link = span?.[0] === "link" ? span[1] : undefined;
    const target = stage.rows.find(({ line }) => line.key === link) ?? row;
    if (span?.[0] === "value") this.#followValue(stage, span[1]);
    else if (target.line.role === "label") this.#followBlock(stage, target.block);
    else this.#followLine(stage, target);
    /** The row that a link leads to, or else the chosen one. */
    this.target = target;
  }

  /**
   * @param {Stage} stage
   * @param {string} value
   */
  #followValue(stage, value) {
    const holds = this.cranelift.flatMap(({ column }) => column.holds);
    const isLowered = stage.column.language === "cranelift";
    const ours = isLowered ? across(holds, new Set([value]), 0) : [value];
    const start = isLowered ? this.passes.length - 1 : this.passes.indexOf(stage);
    this.events.push(value);
    this.#name(start, new Set(ours));
    const lowered = across(holds, this.names.get(this.final[0]) ?? new Set(), 1);
    for (const it of this.cranelift) this.names.set(it, new Set(isLowered ? [value] : lowered));

    this.#tie([...this.passes, ...this.cranelift], ({ line }, it) => {
      const isFollowed = (/** @type {string} */ name) => this.names.get(it)?.has(name);
      if (definedBy(line).some(isFollowed)) return "same";
      return wordsOf(line, "value").some(isFollowed) ? "near" : undefined;
    });
    this.#tieBytecode();
    this.#tieMade(this.lowest, this.machine);
    this.#tell(isLowered ? ours[0] : value);
    if (isLowered && ours.length) this.events.push(`holds ${listed(ours)}`);
    if (!isLowered && lowered.length) this.events.push(`${listed(lowered)} in Cranelift IR`);
  }

  /**
   * Finds a value's names in the passes before and after the one at `start`.
   * @param {number} start
   * @param {Set<string>} names
   */
  #name(start, names) {
    let earlier = names;
    for (const stage of this.passes.slice(0, start + 1).reverse()) {
      this.names.set(stage, earlier);
      earlier = new Set([...earlier, ...across(stage.renamed, earlier, 1)]);
    }
    let later = names;
    for (const stage of this.passes.slice(start + 1)) {
      later = new Set([...later, ...across(stage.renamed, later, 0)]);
      this.names.set(stage, later);
    }
  }

  /**
   * @param {Stage} stage
   * @param {string} block
   */
  #followBlock(stage, block) {
    const stages = stage.column.language === "ir" ? this.passes : [stage];
    for (const it of stages) this.names.set(it, new Set([block]));
    this.#tie(stages, (row) => {
      if (row.block !== block) return undefined;
      return row.line.role === "label" ? "same" : "near";
    });
    if (stages === this.passes) this.#tieMade(this.final, this.cranelift);
    else this.#tieSources(this.cranelift, this.final);
    this.#tieMade(this.lowest, this.machine);
    this.#tieBytecode();
    this.events.push(block);
    this.#tell();
  }

  /**
   * @param {Stage} stage
   * @param {Row} row
   */
  #followLine(stage, row) {
    const { language } = stage.column;
    this.events.push(textOf(row.line).trim());
    this.ties.set(row, "same");
    if (language === "bytecode") {
      this.#followPosition(row.line.at);
    } else {
      this.#tieSources(this.machine, this.lowest);
      this.#tieSources(this.cranelift, this.final);
      const firsts = this.#tiesBy(this.passes, ({ first }) => first);
      const deeds = this.#tiesBy(this.passes, deedOf);
      this.#tie(this.passes, (it) => firsts.get(it.first) ?? deeds.get(deedOf(it)));
      this.#tieBytecode();
      this.#tell();
      const [position] = this.#tiesBy(this.passes, ({ line }) => line.at).keys();
      const callee = this.#calleeAt(position);
      if (callee) this.events.push(`inlined from ${abridged(callee.name)}`);
    }
    this.#tieMade(this.final, this.cranelift, language === "bytecode" || language === "ir");
    this.#tieMade(this.lowest, this.machine);
    if (language === "bytecode") this.#count();
  }

  /** @param {number | undefined} position */
  #followPosition(position) {
    if (position === undefined) return;
    const within = new Set();
    for (const callee of this.story.inlined) {
      if (callee.call === position || within.has(this.#calleeAt(callee.call))) within.add(callee);
    }
    this.#tie([...this.bytecode, ...this.passes], ({ line: { at } }) => {
      if (at === position) return "same";
      return within.has(this.#calleeAt(at)) ? "near" : undefined;
    });
  }

  /**
   * The inlined method that a position lies in. Each one's positions run up to the next one's.
   * @param {number | undefined} position
   */
  #calleeAt(position = 0) {
    return this.story.inlined.findLast(({ start }) => start <= position);
  }

  /**
   * Ties more rows. No tie is weakened.
   * @param {Stage[]} stages
   * @param {(row: Row, stage: Stage) => Tie | undefined} judge
   */
  #tie(stages, judge) {
    for (const stage of stages) {
      for (const row of stage.rows) {
        const tie = judge(row, stage);
        if (tie && this.ties.get(row) !== "same") this.ties.set(row, tie);
      }
    }
  }

  /**
   * The strongest tie among the rows that have each property.
   * @template T
   * @param {Stage[]} stages
   * @param {(row: Row) => T | undefined} property
   */
  #tiesBy(stages, property) {
    /** @type {Map<T | undefined, Tie>} */
    const ties = new Map();
    for (const row of stages.flatMap(({ rows }) => rows)) {
      const tie = this.ties.get(row);
      if (tie && ties.get(property(row)) !== "same") ties.set(property(row), tie);
    }
    ties.delete(undefined);
    return ties;
  }

  /**
   * Ties what was made for the tied rows of `sources`.
   * @param {Stage[]} sources
   * @param {Stage[]} made
   * @param {boolean} isSame Whether it is all that they became, and not one of its parts.
   */
  #tieMade(sources, made, isSame = true) {
    const ties = this.#tiesBy(sources, liveKey);
    this.#tie(made, ({ line }) => (isSame || !ties.has(line.from) ? ties.get(line.from) : "near"));
  }

  /**
   * Ties what the tied rows of `made` were made for.
   * @param {Stage[]} made
   * @param {Stage[]} sources
   */
  #tieSources(made, sources) {
    const ties = this.#tiesBy(made, ({ line }) => line.from);
    this.#tie(sources, (row) => ties.get(liveKey(row)));
  }

  #tieBytecode() {
    const ties = this.#tiesBy(this.passes, ({ line }) => line.at);
    this.#tie(this.bytecode, ({ line }) => ties.get(line.at));
  }

  /** Says how many instructions a bytecode has come to in each language. */
  #count() {
    const sizeIn = (/** @type {Stage[]} */ stages) =>
      stages.flatMap(survivors).filter((row) => this.ties.has(row)).length;
    const first = sizeIn(this.passes.slice(0, 1));
    if (!first) {
      this.events.push("no instruction of the IR has this position");
      return;
    }
    this.events.push(
      `${plural(first, "instruction")} in the first IR`,
      `${sizeIn(this.final)} in the last`,
      ...this.cranelift.map((it) => `${sizeIn([it])} in Cranelift IR`),
      `${sizeIn(this.machine)} in machine code`,
    );
  }

  /**
   * Says what the passes did to the thing itself.
   * @param {string} value Its name, if it is one of our values.
   */
  #tell(value = "") {
    for (const stage of this.passes) {
      const own = stage.rows.filter((row) => this.ties.get(row) === "same");
      const changes = new Set(own.flatMap(({ change }) => change ?? []));
      const heirs = across(stage.renamed, new Set([value]), 0);
      const forebears = across(stage.renamed, new Set([value]), 1);
      const renamings = [
        ...(heirs.length ? [`replaced by ${listed(heirs)}`] : []),
        ...(forebears.length ? [`takes the place of ${listed(forebears)}`] : []),
      ];
      const deeds = renamings.length ? renamings : [...changes];
      if (stage === this.passes[0] && own.length) deeds.push("made");
      if (deeds.length) this.events.push(`${deeds.join(" and ")} in ${stage.column.title}`);
    }
  }
}

/**
 * What an instruction has in common with the copies that a pass makes of it.
 * @param {Row} row
 */
function deedOf({ line }) {
  return line.at === undefined ? undefined : `${line.at} ${wordsOf(line, "op")}`;
}

/** @param {Row} row */
function liveKey({ line, change }) {
  return change === "removed" ? undefined : line.key;
}

/**
 * The other halves of the pairs that have one of `names` on a side.
 * @param {[string, string][]} pairs
 * @param {Set<string>} names
 * @param {0 | 1} side
 */
function across(pairs, names, side) {
  return [...new Set(pairs.filter((pair) => names.has(pair[side])).map((pair) => pair[1 - side]))];
}

/** @param {string[]} names */
function listed(names) {
  const MAX_SHOWN = 6;
  return names.slice(0, MAX_SHOWN).join(", ") + (names.length > MAX_SHOWN ? ", …" : "");
}
