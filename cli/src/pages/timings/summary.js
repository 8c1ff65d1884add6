// The parts that only show figures: totals, warnings, stages, workers and inputs.

import { button, byId, fill, html } from "../common/dom.js";
import { formatBytes, formatCount, formatShare, formatTime, plural } from "../common/format.js";
/** @import { Child } from "../common/dom.js" */
/** @import { Report, SetFilter } from "./model.js" */

/** @param {Report} report */
export function showTotals({ methods, bytecode_bytes, code_bytes, targets, ...report }) {
  const fates = /** @type {const} */ (["skipped", "rejected", "failed"]);
  const others = fates
    .filter((fate) => methods[fate])
    .map((fate) => `, ${formatCount(methods[fate])} ${fate}`);
  const totals = [
    [`Methods compiled${others.join("")}`, formatCount(methods.compiled)],
    [`Wall time, ${plural(report.threads, "worker")}`, formatTime(report.wall_seconds)],
    ["CPU time", formatTime(report.cpu_seconds)],
    ["Bytecode", formatBytes(bytecode_bytes)],
    [`Code for ${targets.join(", ")}`, formatBytes(code_bytes)],
    ["Bytecode per CPU second", formatBytes(bytecode_bytes / report.cpu_seconds || 0)],
  ];
  const tile = (/** @type {string[]} */ [name, figure]) => {
    return html("div", {}, [html("dt", {}, [name]), html("dd", {}, [figure])]);
  };
  fill(byId("totals", HTMLElement), totals.map(tile));

  const warnings = report.superlinear.map(({ stage, exponent, from_size, to_size }) => {
    const sizes = `from ${formatCount(from_size)} to ${formatCount(to_size)} bytes of bytecode`;
    const text = ` grows as a method's size to the power ${exponent.toFixed(1)}, ${sizes}.`;
    return html("p", { class: "warning" }, ["The time of ", html("strong", {}, [stage]), text]);
  });
  fill(byId("warnings", HTMLElement), warnings);
}

/**
 * @param {Report} report
 * @param {SetFilter} setFilter
 */
export function showStages({ stages, by_method }, setFilter) {
  const longest = Math.max(...stages.map(({ seconds }) => seconds));
  const worstStages = new Set(by_method.map((method) => method.worst_stage));
  const rows = stages.map(({ name, seconds, percent, calls, effect }) => {
    const label = `Worst stage: ${name}`;
    const choose = () =>
      setFilter("stage", { label, admits: (method) => method.worst_stage === name });
    const hint = { title: "List the methods whose worst stage this is" };
    const removed = [effect?.instructions_removed, effect?.blocks_removed, effect?.checks_removed];
    return html("tr", { class: effect && "pass" }, [
      cell(worstStages.has(name) ? button(hint, [name], choose) : name),
      meter(seconds / longest),
      cell(formatShare(percent / 100)),
      html("td", { title: plural(calls, "call") }, [formatTime(seconds)]),
      ...removed.map(removedCell),
      cell(effect ? formatBytes(effect.arena_bytes) : ""),
    ]);
  });
  fillTable(
    "stages",
    ["Stage", "", "Share", "Time", "Instructions", "Blocks", "Checks", "Arena"],
    rows,
  );
}

/** @param {Report} report */
export function showWorkers({ workers, wall_seconds }) {
  const rows = workers.map(({ busy_seconds, methods }, number) => {
    const share = busy_seconds / wall_seconds;
    const figures = [formatShare(share), formatTime(busy_seconds), formatCount(methods)];
    return html("tr", {}, [cell(String(number)), meter(share), ...figures.map(cell)]);
  });
  fillTable("workers", ["Worker", "", "Busy", "Time", "Methods"], rows);
}

/**
 * @param {Report} report
 * @param {SetFilter} setFilter
 */
export function showInputs({ by_input }, setFilter) {
  const rows = by_input.map(({ name, methods, bytecode_bytes, code_bytes, seconds }, index) => {
    const choose = () =>
      setFilter("input", { label: name, admits: (method) => method.input === index });
    const figures = [
      formatTime(seconds),
      formatCount(methods),
      ...[bytecode_bytes, code_bytes].map(formatBytes),
    ];
    const link = button({ title: name }, [fileName(name)], choose);
    return html("tr", {}, [cell(link), meter(seconds / by_input[0].seconds), ...figures.map(cell)]);
  });
  fillTable("inputs", ["Input", "", "Time", "Methods", "Bytecode", "Code"], rows);
}

/** @param {string} path */
export function fileName(path) {
  return path.split("/").findLast(Boolean) ?? path;
}

/**
 * @param {string} id
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 */
function fillTable(id, headings, rows) {
  const head = html(
    "tr",
    {},
    headings.map((text) => html("th", { scope: "col" }, [text])),
  );
  fill(byId(id, HTMLTableElement), [html("thead", {}, [head]), html("tbody", {}, rows)]);
}

/** @param {Child} content */
export function cell(content) {
  return html("td", {}, [content]);
}

/** @param {number} share Of the cell's width. */
function meter(share) {
  return html("td", { class: "meter" }, [
    html("span", { style: `width: ${formatShare(Math.min(share, 1))}` }),
  ]);
}

/** @param {number | undefined} count It is negative where a pass has added more than it removed. */
function removedCell(count) {
  if (!count) return cell(count === 0 ? "0" : "");
  const text = `${count < 0 ? "+" : "−"}${formatCount(Math.abs(count))}`;
  return html("td", { class: count < 0 ? "grown" : undefined }, [text]);
}
