// Follows a value, a block or a line through all stages.

import { abridged, plural } from "../common/format.js";
import { deedsToRow, deedsToValue, listed, told } from "./history.js";
import { definedBy, survivors, textOf, wordsOf } from "./model.js";
/** @import { Life, Lineage } from "./lineage.js" */
/** @import { Remark, Row, Span, Stage, Story } from "./model.js" */

/**
 * @typedef {{stage: Stage, row?: Row, span?: Span, remark?: Remark}} Choice What was clicked.
 * @typedef {"same" | "near"} Tie A row is the thing itself, or it uses it or lies within it.
 */

/**
 * The stages of one language that have lines.
 * @param {Stage[]} stages
 * @param {string} language
 */
export function stagesIn(stages, language) {
  return stages.filter(({ column }) => column.language === language && column.state !== "skipped");
}

/** All that is tied to one choice. */
export class Trace {
  /** @type {Map<Row, Tie>} */
  ties = new Map();
  /** @type {Map<Row, Set<Span>>} Where the value or the block is named. */
  mentions = new Map();
  /** What was chosen, as code. */
  subject = "";
  /** @type {string[]} What became of it, in words. */
  events = [];
  /** @type {Row | undefined} The row that a link leads to, or else the chosen one. */
  target;

  /**
   * @param {Story} story
   * @param {Stage[]} stages
   * @param {Lineage} lineage
   * @param {Choice} choice
   */
  constructor(story, stages, lineage, choice) {
    this.bytecode = stagesIn(stages, "bytecode");
    this.passes = stagesIn(stages, "ir");
    this.cranelift = stagesIn(stages, "cranelift");
    this.machine = stagesIn(stages, "machine");
    this.final = this.passes.slice(-1);
    /** What the machine code was made from. Baseline code does not go through Cranelift IR. */
    this.lowest = this.cranelift.length ? this.cranelift : this.final;
    this.story = story;
    this.lineage = lineage;
    this.choice = choice;

    const { stage, row, span, remark } = choice;
    if (remark) this.#followRemark(remark);
    if (!row) return;
    const link = span?.[0] === "link" ? span[1] : undefined;
    this.target = stage.rows.find(({ line }) => line.key === link) ?? row;
    if (span?.[0] === "value") this.#followValue(stage, row, span);
    else if (this.target.line.role === "label") this.#followBlock(stage, this.target);
    else this.#followLine(stage, this.target);
  }

  /**
   * @param {Stage} stage
   * @param {Row} row
   * @param {Span} span
   */
  #followValue(stage, row, span) {
    const holds = this.cranelift.flatMap(({ column }) => column.holds);
    const [, name] = span;
    const isLowered = stage.column.language === "cranelift";
    const held = isLowered ? across(holds, new Set([name]), 0) : [];
    const lives = isLowered ? this.lineage.ofNames(held) : this.lineage.ofSpan(stage, row, span);
    this.#tieLives(lives);
    const finals = lives.at(-1)?.mentions.filter((it) => it.isDefinition) ?? [];
    const lowered = isLowered ? [name] : across(holds, new Set(finals.map((it) => it.name)), 1);
    const names = new Set(lowered);
    this.#mention(this.cranelift, ([style, text]) => style === "value" && names.has(text));
    this.#tie([...this.passes, ...this.cranelift], (it) => {
      const spans = this.mentions.get(it);
      return spans && (definedBy(it.line).some((own) => spans.has(own)) ? "same" : "near");
    });
    this.#tieBytecode();
    this.#tieMade(this.lowest, this.machine);

    // Both IRs call their values `v1`, `v2` and so on, so each name says whose it is.
    this.subject = isLowered ? `Cranelift's ${name}` : name;
    if (isLowered) {
      this.events.push(held.length ? `holds the IR's ${listed(held)}` : "holds no value of the IR");
    } else {
      this.events.push(...told(deedsToValue(lives)));
      if (lowered.length) this.events.push(`held by Cranelift's ${listed(lowered)}`);
    }
  }

  /** @param {Life[]} lives */
  #tieLives(lives) {
    lives.forEach(({ stage, mentions }, at) => {
      for (const { row, span } of mentions) this.#mentionAt(row, span);
      const earlier = Map.groupBy(lives[at - 1]?.mentions ?? [], ({ row }) => row.first);
      for (const row of stage.rows.filter(({ change }) => change === "removed")) {
        earlier.get(row.first)?.forEach(({ span }) => this.#mentionAt(row, span));
      }
    });
  }

  /**
   * @param {Stage[]} stages
   * @param {(span: Span) => boolean} isMention
   */
  #mention(stages, isMention) {
    for (const row of stages.flatMap(({ rows }) => rows)) {
      row.line.spans.filter(isMention).forEach((span) => this.#mentionAt(row, span));
    }
  }

  /**
   * @param {Row} row
   * @param {Span} span
   */
  #mentionAt(row, span) {
    this.mentions.set(row, (this.mentions.get(row) ?? new Set()).add(span));
  }

  /**
   * @param {Stage} stage
   * @param {Row} label
   */
  #followBlock(stage, label) {
    const [{ block }, isOurs] = [label, stage.column.language === "ir"];
    const stages = isOurs ? this.passes : [stage];
    this.#mention(stages, ([style, text]) => style === "link" && text === block);
    this.#tie(stages, (row) => {
      if (row.block !== block) return undefined;
      return row.line.role === "label" ? "same" : "near";
    });
    if (isOurs) this.#tieMade(this.final, this.cranelift);
    else this.#tieSources(this.cranelift, this.final);
    this.#tieMade(this.lowest, this.machine);
    this.#tieBytecode();
    this.subject = isOurs ? block : `Cranelift's ${block}`;
    this.events.push(...(isOurs ? told(deedsToRow(this.passes, label)) : ["made by the back end"]));
  }

  /**
   * @param {Stage} stage
   * @param {Row} row
   */
  #followLine(stage, row) {
    const { language } = stage.column;
    this.subject = textOf(row.line).trim();
    this.ties.set(row, "same");
    if (language === "bytecode") {
      this.#followPositions(new Set([row.line.at]));
      if (row.line.source_line) this.events.unshift(`line ${row.line.source_line}`);
      return;
    }
    this.#tieSources(this.machine, this.lowest);
    this.#tieSources(this.cranelift, this.final);
    if (language !== "ir") this.#tellOrigin();
    const firsts = this.#tiesBy(this.passes, ({ first }) => first);
    const deeds = this.#tiesBy(this.passes, deedOf);
    this.#tie(this.passes, (it) => firsts.get(it.first) ?? deeds.get(deedOf(it)));
    this.#tieBytecode();
    if (language === "ir") this.#tellLine(stage, row);
    const [position] = this.#tiesBy(this.passes, ({ line }) => line.at).keys();
    const callee = this.#calleeAt(position);
    if (callee) this.events.push(`inlined from ${abridged(callee.name)}`);
    this.#tieMade(this.final, this.cranelift, language === "ir");
    this.#tieMade(this.lowest, this.machine);
  }

  /**
   * @param {Stage} stage
   * @param {Row} row
   */
  #tellLine(stage, row) {
    const [result] = definedBy(row.line);
    const deeds = result
      ? deedsToValue(this.lineage.ofSpan(stage, row, result))
      : deedsToRow(this.passes, row);
    const isCopy = (/** @type {Row} */ it) =>
      it.change === "added" && it.first !== row.first && this.ties.has(it);
    for (const [pass, words] of deeds) {
      const isThere = pass.rows.some((it) => it.first === row.first && it.change !== "added");
      if (isThere && pass.rows.some(isCopy)) words.push("copied");
    }
    this.events.push(...told(deeds));
    if (row.before) this.events.push(`was ${abridged(textOf(row.before))}`);
  }

  /** No pass made a line of the back end's, so it has none of the history of what it is for. */
  #tellOrigin() {
    const tied = (/** @type {Stage[]} */ stages) =>
      stages.flatMap(({ rows }) => rows).filter((row) => this.ties.has(row));
    const purpose = tied([...this.machine, ...this.cranelift]).find(({ line }) => line.purpose);
    const [source] = tied(this.final);
    if (purpose?.line.purpose) this.events.push(purpose.line.purpose);
    const goal = source ? ` for the IR's ${abridged(textOf(source.line))}` : "";
    this.events.push(`made by the back end${goal}`);
  }

  /** @param {Remark} remark */
  #followRemark({ pass, outcome, name, line }) {
    this.subject = name;
    this.events.push(`${outcome} in ${pass}`);
    const rows = this.bytecode.flatMap(({ rows }) => rows);
    const own = rows.filter((row) => line && row.line.source_line === line);
    this.events.push(own.length ? `line ${line}` : "no bytecode is known to be on its line");
    if (own.length) this.#followPositions(new Set(own.map((row) => row.line.at)));
  }

  /** @param {Set<number | undefined>} positions */
  #followPositions(positions) {
    positions.delete(undefined);
    const within = new Set();
    for (const callee of this.story.inlined) {
      if (positions.has(callee.call) || within.has(this.#calleeAt(callee.call))) within.add(callee);
    }
    this.#tie([...this.bytecode, ...this.passes], ({ line: { at } }) => {
      if (positions.has(at)) return "same";
      return within.has(this.#calleeAt(at)) ? "near" : undefined;
    });
    this.#tieMade(this.final, this.cranelift);
    this.#tieMade(this.lowest, this.machine);
    this.#count();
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
