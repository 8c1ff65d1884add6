// The JSON timing report, which `docs/timings.md` describes, and the choice among its methods.

/**
 * @typedef {object} Report
 * @property {string[]} targets
 * @property {number} threads
 * @property {number} wall_seconds
 * @property {number} cpu_seconds
 * @property {Record<"total" | "compiled" | "skipped" | "rejected" | "failed", number>} methods
 * @property {number} bytecode_bytes
 * @property {number} code_bytes
 * @property {StageTiming[]} stages
 * @property {{stage: string, exponent: number, from_size: number, to_size: number}[]} superlinear
 * @property {{busy_seconds: number, methods: number}[]} workers
 * @property {(Totals & {name: string, methods: number})[]} by_input
 * @property {Method[]} by_method
 *
 * @typedef {object} StageTiming
 * @property {string} name
 * @property {number} seconds
 * @property {number} percent
 * @property {number} calls
 * @property {Record<`${"instructions" | "blocks" | "checks"}_removed` | "arena_bytes", number>} [effect]
 *
 * @typedef {Record<"seconds" | "bytecode_bytes" | "code_bytes", number>} Totals
 * @typedef {Totals & {name: string, input: number, worst_stage: string, worst_stage_seconds: number}} Method
 *
 * @typedef {object} Filter
 * @property {(method: Method) => boolean} admits
 * @property {string} [label] What its button says, if it is to have one that clears it.
 *
 * @typedef {(kind: string, filter?: Filter) => void} SetFilter There is one filter of each kind.
 */

/**
 * @param {Method[]} methods
 * @returns {Totals}
 */
export function totalsOf(methods) {
  const totals = { seconds: 0, bytecode_bytes: 0, code_bytes: 0 };
  for (const method of methods) {
    totals.seconds += method.seconds;
    totals.bytecode_bytes += method.bytecode_bytes;
    totals.code_bytes += method.code_bytes;
  }
  return totals;
}

/** @param {Totals} totals */
export function secondsPerByte({ seconds, bytecode_bytes }) {
  return seconds / Math.max(bytecode_bytes, 1);
}

/**
 * Admits the methods whose names hold each word, in any letter case. A `*` parts words too.
 * @param {string} query
 * @returns {Filter}
 */
export function searchFilter(query) {
  const words = query
    .toLowerCase()
    .split(/[\s*]+/)
    .filter(Boolean);
  return { admits: ({ name }) => words.every((word) => name.toLowerCase().includes(word)) };
}
