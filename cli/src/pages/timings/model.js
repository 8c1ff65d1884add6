// The JSON timing report, which `docs/timings.md` describes, and sums over its parts.

import { pageData } from "../common/dom.js";

/**
 * @typedef {object} Report
 * @property {string[]} targets
 * @property {number} threads
 * @property {number} wall_seconds
 * @property {number} cpu_seconds
 * @property {Record<"total" | "compiled" | "skipped" | "rejected" | "failed", number>} methods
 * @property {number} bytecode_bytes
 * @property {number} code_bytes
 * @property {Setup | null} [setup]
 * @property {StageTiming[]} stages
 * @property {{stage: string, exponent: number, from_size: number, to_size: number}[]} superlinear
 * @property {{busy_seconds: number, methods: number}[]} workers
 * @property {Group[]} by_input
 * @property {Group[]} by_package
 * @property {Group[]} by_tier
 * @property {Group[]} by_target
 * @property {Method[]} by_method
 * @property {number} unlisted_methods Those that a summary leaves out of `by_method`.
 *
 * @typedef {object} Setup
 * @property {string} build
 * @property {string} jdk
 * @property {string} options
 * @property {string[]} [cpu_features]
 * @property {{name: string, role: string, hash: string}[]} inputs
 *
 * @typedef {object} StageTiming
 * @property {string} name
 * @property {number} seconds
 * @property {number} percent
 * @property {number} calls
 * @property {Record<`${"instructions" | "blocks" | "checks"}_removed` | "arena_bytes", number>} [effect]
 * @property {{name: string, count: number}[]} [counters]
 * @property {number[]} [samples] Its time in each run, of which `seconds` is the median.
 * @property {number} [instructions] Those that the processor ran.
 *
 * @typedef {object} MethodFacts
 * @property {string} name
 * @property {number} input
 * @property {number} package
 * @property {string | null} [tier]
 * @property {string} worst_stage
 * @property {number} worst_stage_seconds
 * @property {{name: string, seconds: number}[]} [stages]
 *
 * @typedef {Record<"seconds" | "bytecode_bytes" | "code_bytes", number>} Cost
 * @typedef {Cost & MethodFacts} Method
 * @typedef {Cost & {methods: number}} Totals
 * @typedef {Totals & {name: string}} Group
 *
 * @typedef {(changes: import("../common/address.js").Changes) => void} Go Changes what is chosen.
 */

/** @returns {Report} With nothing in the place of what an earlier release did not write. */
export function readReport() {
  const groups = { by_input: [], by_package: [], by_tier: [], by_target: [] };
  const absent = { ...groups, superlinear: [], workers: [], by_method: [], unlisted_methods: 0 };
  return Object.assign(absent, /** @type {Report} */ (pageData()));
}

/**
 * @param {(Cost & {methods?: number})[]} parts Methods, or totals.
 * @returns {Totals}
 */
export function totalsOf(parts) {
  const totals = { methods: 0, seconds: 0, bytecode_bytes: 0, code_bytes: 0 };
  for (const part of parts) {
    totals.methods += part.methods ?? 1;
    totals.seconds += part.seconds;
    totals.bytecode_bytes += part.bytecode_bytes;
    totals.code_bytes += part.code_bytes;
  }
  return totals;
}

/** @param {Cost} cost */
export function secondsPerByte({ seconds, bytecode_bytes }) {
  return seconds / Math.max(bytecode_bytes, 1);
}
