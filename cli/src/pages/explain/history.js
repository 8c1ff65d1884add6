// Says in words what the passes did to a value, a line or a block.

import { operationOf, survivors } from "./model.js";
/** @import { Life } from "./lineage.js" */
/** @import { Row, Stage } from "./model.js" */
/** @import { Fate } from "./succession.js" */
/** @import { Mention } from "./values.js" */

/** @typedef {Map<Stage, string[]>} Deeds What each pass did. */

const MAX_NAMES = 6;

/** @type {Record<Fate["kind"], string | undefined>} */
const ENDINGS = {
  kept: undefined,
  merged: "merged into",
  replaced: "replaced by",
  removed: "removed",
};

/** @param {Deeds} deeds */
export function told(deeds) {
  return [...deeds]
    .filter(([, words]) => words.length)
    .map(([stage, words]) => `${[...new Set(words)].join(" and ")} in ${stage.column.title}`);
}

/**
 * @param {Life[]} lives
 * @returns {Deeds}
 */
export function deedsToValue(lives) {
  const names = (/** @type {Mention[]} */ mentions) => listed(mentions.map(({ name }) => name));
  return new Map(
    lives.map(({ stage, own, fates, ousted }, at) => {
      const earlier = lives[at - 1]?.own ?? [];
      const words = fates.flatMap(({ kind, heirs }) =>
        ENDINGS[kind] ? [`${ENDINGS[kind]} ${names(heirs)}`.trimEnd()] : [],
      );
      if (own.length && !earlier.length) words.push("made");
      else if (own.length && names(own) !== names(earlier)) words.push(`named ${names(own)}`);
      // A label changes with any of its parameters.
      else words.push(...own.flatMap(({ row }) => (row.line.role === "code" && row.change) || []));
      // A move only gave it another name, which may live on as that of another value.
      const others = ousted.filter(({ row }) => operationOf(row.line) !== "move");
      if (others.length) words.push(`takes the place of ${names(others)}`);
      return [stage, words];
    }),
  );
}

/**
 * @param {Stage[]} passes
 * @param {Row} chosen A label, or a line that defines no value.
 * @returns {Deeds}
 */
export function deedsToRow(passes, chosen) {
  return new Map(
    passes.map((stage, at) => {
      const row = stage.rows.find(({ first }) => first === chosen.first);
      if (row && (at === 0 || row.change === "added")) return [stage, ["made"]];
      const host = row?.change === "removed" && hostOf(row, passes[at - 1], stage);
      return [stage, host ? [`merged into ${host}`] : row?.change ? [row.change] : []];
    }),
  );
}

/**
 * The block that a removed block's lines are now in.
 * @param {Row} label
 * @param {Stage} before
 * @param {Stage} after
 */
function hostOf(label, before, after) {
  if (label.line.role !== "label") return undefined;
  // Constants leave their blocks for the entry in any case.
  const lines = survivors(before).filter(
    ({ block, line }) => block === label.block && operationOf(line) !== "const",
  );
  const firsts = new Set(lines.map(({ first }) => first));
  return survivors(after).findLast(({ first }) => firsts.has(first))?.block;
}

/** @param {string[]} names */
export function listed(names) {
  const distinct = [...new Set(names)];
  return distinct.slice(0, MAX_NAMES).join(", ") + (distinct.length > MAX_NAMES ? ", …" : "");
}
