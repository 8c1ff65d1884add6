// Finds what each pass did. Instructions keep their keys from pass to pass, so there is no guessing.

import { operationOf, survivors, textOf, wordsOf } from "./model.js";
/** @import { Column, Line, Row, Stage } from "./model.js" */

/**
 * @param {Column[]} columns
 * @returns {Stage[]}
 */
export function compareColumns(columns) {
  /** @type {Row[] | undefined} */
  let latest;
  return columns.map((column) => {
    /** @type {Stage} */
    const stage = { column, rows: rowsOf(column.lines), remarks: [] };
    if (column.language !== "ir" || column.state === "skipped") return stage;
    if (latest && column.state === "unchanged") {
      stage.rows = latest.map(({ line, first, block }) => ({ line, first, block }));
    } else if (latest) {
      stage.rows = markChanges(latest, stage.rows);
    }
    latest = survivors(stage);
    return stage;
  });
}

/**
 * @param {Line[]} lines
 * @returns {Row[]}
 */
function rowsOf(lines) {
  let block = "";
  return lines.map((line) => {
    if (line.role === "label") block = line.key;
    return { line, first: line, block };
  });
}

/** @param {Line} line */
function isBranch(line) {
  return operationOf(line) === "branch";
}

/**
 * For each new row, the index of the old one that it continues, or -1.
 * @param {Row[]} old
 * @param {Row[]} rows
 */
function pairRows(old, rows) {
  /** @type {((line: Line) => string | undefined)[]} */
  const likenesses = [
    (line) => `${line.key} ${textOf(line)}`,
    // Where blocks are merged or split, an exit passes from one to another.
    (line) => (line.role === "exit" ? textOf(line) : undefined),
    // A branch is known by its targets or by its test, and may have passed to another block too.
    (line) => (isBranch(line) ? `${line.key} ${wordsOf(line, "link")}` : undefined),
    (line) => (isBranch(line) ? `${line.key} ${textOf(line).split(" then ")[0]}` : undefined),
    (line) => (isBranch(line) ? wordsOf(line, "link").join() : undefined),
    (line) => line.key,
  ];
  const sources = rows.map(() => -1);
  const unpaired = new Set(old.keys());
  for (const likeness of likenesses) {
    const candidates = new Map([...unpaired].map((index) => [likeness(old[index].line), index]));
    candidates.delete(undefined);
    rows.forEach((row, index) => {
      const source = sources[index] < 0 ? candidates.get(likeness(row.line)) : undefined;
      if (source !== undefined && unpaired.delete(source)) sources[index] = source;
    });
  }
  return sources;
}

/**
 * Where either of two lines may be said to have moved past the other, it is the lighter.
 * @param {Line} line
 * @param {number} lineCount
 */
function inertia(line, lineCount) {
  if (line.role === "label") return 2 * lineCount;
  return operationOf(line) === "const" ? 1 : 2;
}

/**
 * The indices of the rows that kept their order: the heaviest ascending run of `sources`.
 * @param {Row[]} rows
 * @param {number[]} sources
 * @param {number} oldCount
 */
function unmoved(rows, sources, oldCount) {
  /** @typedef {{weight: number, index: number, before?: Run}} Run */
  /** @type {Run[]} A Fenwick tree of the heaviest run that ends below each old index. */
  const tree = new Array(oldCount + 1).fill({ weight: 0, index: -1 });
  const heaviestBelow = (/** @type {number} */ end) => {
    let best = tree[0];
    for (let at = end; at > 0; at -= at & -at) if (tree[at].weight > best.weight) best = tree[at];
    return best;
  };
  sources.forEach((source, index) => {
    if (source < 0) return;
    const before = heaviestBelow(source);
    const weight = before.weight + inertia(rows[index].line, rows.length);
    for (let at = source + 1; at <= oldCount; at += at & -at) {
      if (weight > tree[at].weight) tree[at] = { weight, index, before };
    }
  });
  const kept = new Set();
  for (let run = heaviestBelow(oldCount); run.before; run = run.before) kept.add(run.index);
  return kept;
}

/**
 * @param {Row[]} old
 * @param {Row[]} rows
 * @returns {Row[]} The new rows, with each removed one after the last that has stayed before it.
 */
function markChanges(old, rows) {
  const sources = pairRows(old, rows);
  const [paired, kept] = [new Set(sources), unmoved(rows, sources, old.length)];
  const anchors = new Set(
    sources.filter((_, at) => kept.has(at) || rows[at].line.role === "label"),
  );
  /** @type {Row[]} */
  const merged = [];
  const addRemoved = (/** @type {number} */ start) => {
    for (let index = start; index < old.length && !anchors.has(index); index++) {
      if (paired.has(index)) continue;
      merged.push({ ...old[index], change: "removed", before: undefined });
    }
  };
  addRemoved(0);
  rows.forEach((row, index) => {
    merged.push(row);
    const source = old[sources[index]];
    if (!source) {
      row.change = "added";
      return;
    }
    row.first = source.first;
    if (textOf(source.line) !== textOf(row.line)) row.before = source.line;
    if (row.before) row.change = "changed";
    else if (!kept.has(index)) row.change = "moved";
    if (anchors.has(sources[index])) addRemoved(sources[index] + 1);
  });
  return merged;
}
