// What `compiler/src/explain` writes, and what the page makes of it.

/**
 * @typedef {object} Explanation
 * @property {string} build
 * @property {string} target
 * @property {Story[]} methods
 *
 * @typedef {object} Story
 * @property {string} name
 * @property {string} origin
 * @property {number} bytecode_bytes
 * @property {number | null} code_bytes
 * @property {string | null} problem
 * @property {{name: string, start: number, call: number}[]} inlined By ascending start.
 * @property {Column[]} columns
 * @property {Remark[]} [remarks]
 *
 * @typedef {object} Remark
 * @property {string} pass
 * @property {"done" | "missed"} outcome
 * @property {string} name
 * @property {string} message
 * @property {string | null} at A place in the source, in words.
 * @property {number | null} line The line of the method's own source that it is about.
 *
 * @typedef {object} Column
 * @property {string} title
 * @property {"bytecode" | "ir" | "cranelift" | "machine"} language
 * @property {"listed" | "unchanged" | "skipped"} state
 * @property {Line[]} lines
 * @property {[string, string][]} holds Cranelift's values, each with one of ours that it holds.
 *
 * @typedef {object} Line
 * @property {string} key
 * @property {"label" | "code" | "exit" | "comment"} role
 * @property {Span[]} spans
 * @property {string} [margin]
 * @property {number} [at] The position of its bytecode.
 * @property {string} [from] The key of the line that it was made for, in the language before.
 * @property {number} [source_line] For the method's own bytecode, the line that it was made for.
 * @property {string} [purpose] What it is for, if it only moves a value to or from the frame.
 *
 * @typedef {["plain" | "op" | "value" | "link" | "symbol" | "note", string]} Span
 */

/**
 * @typedef {"added" | "removed" | "changed" | "moved"} Change
 *
 * @typedef {object} Row A line as it is shown.
 * @property {Line} line
 * @property {Line} first The line that it was when it first appeared, which identifies it.
 * @property {string} block
 * @property {Change} [change] What this stage did to it.
 * @property {Line} [before] What it was, if it was changed.
 *
 * @typedef {object} Stage
 * @property {Column} column
 * @property {Row[]} rows With those that this stage removed, where they were.
 * @property {Remark[]} remarks
 */

/** @param {Line} line */
export function textOf(line) {
  return line.spans.map(([, text]) => text).join("");
}

/**
 * @param {Line} line
 * @param {Span[0]} style
 */
export function wordsOf(line, style) {
  return line.spans.filter((span) => span[0] === style).map(([, text]) => text);
}

/** @param {Line} line */
export function operationOf(line) {
  return line.spans.find(([style]) => style === "op")?.[1] ?? "";
}

/**
 * The values that a line of either IR defines.
 * @param {Line} line
 */
export function definedBy({ role, spans }) {
  return spans.filter(([style], place) => style === "value" && (role === "label" || place === 0));
}

/**
 * The values that a line of either IR uses.
 * @param {Line} line
 */
export function operandsOf({ role, spans }) {
  return spans.filter(([style], place) => style === "value" && role !== "label" && place > 0);
}

/**
 * The rows that are there when the stage ends.
 * @param {Stage} stage
 */
export function survivors(stage) {
  return stage.rows.filter((row) => row.change !== "removed");
}
