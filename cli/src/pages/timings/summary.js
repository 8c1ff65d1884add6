// What is said of the whole job: its subject, its totals, its warnings and its setup.

import { byId, fill, html, visible } from "../common/dom.js";
import { formatBytes, formatCount, formatTime, plural } from "../common/format.js";
import { totalsOf } from "./model.js";
/** @import { Report } from "./model.js" */

const MAX_NAMED_INPUTS = 3;

/** @param {Report} report */
export function showSummary(report) {
  showSubject(report);
  showTotals(report);
  showWarnings(report);
  showSetup(report);
}

/** @param {string} path */
export function fileName(path) {
  return path.split("/").findLast(Boolean) ?? path;
}

/** @param {Report} report */
function showSubject({ by_input }) {
  const names = by_input.slice(0, MAX_NAMED_INPUTS).map(({ name }) => fileName(name));
  const others = by_input.length - names.length;
  const subject = names.join(", ") + (others ? ` and ${formatCount(others)} more` : "");
  document.title = visible(`${subject} · oatmill timings`);
  fill(byId("subject", HTMLElement), [subject]);
}

/**
 * The rest of the page counts lambda classes, and code before it is shared. The report's own totals
 * do not, so each note leads from one figure to the other.
 * @param {Report} report
 */
function showTotals({ methods, bytecode_bytes, code_bytes, cpu_seconds, ...report }) {
  const sums = totalsOf(report.by_input);
  /** @type {(own: number, all: number, format: (size: number) => string) => [string, string]} */
  const withLambdas = (own, all, format) => {
    if (all <= own) return [format(own), ""];
    return [format(all), `${format(own)} + ${format(all - own)} in lambda classes`];
  };
  const others = /** @type {const} */ (["skipped", "rejected", "failed"])
    .filter((fate) => methods[fate])
    .map((fate) => `${formatCount(methods[fate])} ${fate}`);
  const [count, lambdas] = withLambdas(methods.compiled, sums.methods, formatCount);
  const bytecode = Math.max(bytecode_bytes, sums.bytecode_bytes);
  const totals = [
    ["Methods compiled", count, [lambdas, ...others].filter(Boolean).join("; ")],
    ["Wall time", formatTime(report.wall_seconds), plural(report.threads, "worker")],
    ["CPU time", formatTime(cpu_seconds), sums.seconds && `${formatTime(sums.seconds)} in methods`],
    ["Bytecode", ...withLambdas(bytecode_bytes, bytecode, formatBytes)],
    [
      report.targets.length ? `Code for ${report.targets.join(", ")}` : "Code",
      formatBytes(code_bytes),
      sums.code_bytes && `from ${formatBytes(sums.code_bytes)} before linking`,
    ],
    ["Bytecode per CPU second", formatBytes(cpu_seconds && bytecode / cpu_seconds)],
  ];
  const tiles = totals.map(([name, figure, note]) =>
    html("div", {}, [
      html("dt", {}, [String(name)]),
      html("dd", {}, [String(figure)]),
      html("dd", { class: "muted" }, [String(note || "")]),
    ]),
  );
  fill(byId("totals", HTMLElement), tiles);
}

/** @param {Report} report */
function showWarnings({ superlinear }) {
  const warnings = superlinear.map(({ stage, exponent, from_size, to_size }) => {
    const sizes = `from ${formatCount(from_size)} to ${formatCount(to_size)} bytes of bytecode`;
    const text = ` grows as a method's size to the power ${exponent.toFixed(1)}, ${sizes}.`;
    return html("p", { class: "warning" }, ["The time of ", html("strong", {}, [stage]), text]);
  });
  fill(byId("warnings", HTMLElement), warnings);
}

/** @param {Report} report */
function showSetup({ setup }) {
  byId("setup-card", HTMLElement).hidden = !setup;
  if (!setup) return;
  const facts = [
    ["Build", setup.build],
    ["JDK", setup.jdk],
    ["Options", setup.options],
    ["CPU features", setup.cpu_features?.join(" ") ?? ""],
    ...setup.inputs.map(({ name, role, hash }) => [role, `${name} · ${hash}`]),
  ];
  const nodes = facts
    .filter(([, text]) => text)
    .flatMap(([name, text]) => [html("dt", {}, [name]), html("dd", {}, [text])]);
  fill(byId("setup", HTMLElement), nodes);
}
