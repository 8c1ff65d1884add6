// Which definitions each use of a value reads, within one pass's column. A name does not tell:
// until SSATransform it is a register, which is assigned many times.

import { definedBy, operandsOf, operationOf, survivors, wordsOf } from "./model.js";
/** @import { Row, Span, Stage } from "./model.js" */

/**
 * @typedef {object} Mention A value's name at one place in a row.
 * @property {Row} row
 * @property {Span} span
 * @property {string} name
 * @property {boolean} isDefinition
 */

export class Flow {
  /** @type {Map<Row, Mention[]>} In the order in which they happen: uses, then definitions. */
  #mentions = new Map();
  /** @type {Map<Mention, Mention[]>} A definition's uses, and a use's definitions. */
  #ends = new Map();
  #byName;
  #byFirst;
  #blocks;

  /** @param {Stage} stage */
  constructor(stage) {
    const rows = survivors(stage);
    for (const row of rows) {
      const mention = (/** @type {boolean} */ isDefinition) => (/** @type {Span} */ span) => {
        return { row, span, name: span[1], isDefinition };
      };
      const uses = operandsOf(row.line).map(mention(false));
      this.#mentions.set(row, [...uses, ...definedBy(row.line).map(mention(true))]);
    }
    const mentions = [...this.#mentions.values()].flat();
    this.stage = stage;
    this.definitions = mentions.filter(({ isDefinition }) => isDefinition);
    this.#byName = Map.groupBy(mentions, ({ name }) => name);
    this.#byFirst = new Map(rows.map((row) => [row.first, row]));
    this.#blocks = Map.groupBy(rows, ({ block }) => block);
  }

  /**
   * What a row of another pass is in this one.
   * @param {Row} row
   */
  counterpart({ first }) {
    return this.#byFirst.get(first);
  }

  /** @param {Row | undefined} row */
  mentionsIn(row) {
    return (row && this.#mentions.get(row)) ?? [];
  }

  /** @param {string} name */
  definitionsOf(name) {
    return this.#byName.get(name)?.filter(({ isDefinition }) => isDefinition) ?? [];
  }

  /** @param {string} block */
  rowsOf(block) {
    return this.#blocks.get(block) ?? [];
  }

  /**
   * The uses that a definition reaches, or the definitions that reach a use.
   * @param {Mention} mention
   */
  ends(mention) {
    if (!this.#ends.has(mention)) this.#connect(mention.name);
    return this.#ends.get(mention) ?? [];
  }

  /** @param {string} name */
  #connect(name) {
    const [mentions, definitions] = [this.#byName.get(name) ?? [], this.definitionsOf(name)];
    const byBlock = Map.groupBy(mentions, ({ row }) => row.block);
    for (const mention of mentions) this.#ends.set(mention, []);
    for (const definition of definitions) {
      const isOnly = definitions.length === 1;
      for (const use of isOnly ? mentions : this.#reached(definition, byBlock)) {
        if (use.isDefinition) continue;
        this.#ends.get(definition)?.push(use);
        this.#ends.get(use)?.push(definition);
      }
    }
  }

  /**
   * @param {Mention} definition
   * @param {Map<string, Mention[]>} byBlock The mentions of its name.
   */
  #reached(definition, byBlock) {
    /** @type {Set<Mention>} */
    const uses = new Set();
    /** @type {Set<string>} */
    const entered = new Set();
    const pass = (/** @type {string} */ block, /** @type {Mention[]} */ mentions) => {
      const end = mentions.find(({ isDefinition }) => isDefinition);
      mentions.slice(0, end && mentions.indexOf(end)).forEach((use) => uses.add(use));
      const [last, exit] = [this.rowsOf(block).at(-2), this.rowsOf(block).at(-1)];
      if (!exit) return;
      // An instruction that throws has assigned nothing.
      const tried = operationOf(exit.line) === "try" ? last : undefined;
      wordsOf(exit.line, "link").forEach((target, index) => {
        const isOpen = index && tried ? (end ? end.row === tried : definition.row !== tried) : !end;
        if (isOpen) entered.add(target);
      });
    };
    const own = byBlock.get(definition.row.block) ?? [];
    pass(definition.row.block, own.slice(own.indexOf(definition) + 1));
    for (const block of entered) pass(block, byBlock.get(block) ?? []);
    return uses;
  }
}
