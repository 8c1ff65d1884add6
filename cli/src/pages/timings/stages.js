// The table of stages.

import { button, byId, fill, html } from "../common/dom.js";
import {
  formatBytes,
  formatCount,
  formatRoughly,
  formatShare,
  formatTime,
  plural,
} from "../common/format.js";
import { fillTable, meter } from "./cells.js";
/** @import { Heading } from "./cells.js" */
/** @import { Go, Report, StageTiming } from "./model.js" */

/**
 * @param {Report} report
 * @param {Go} go
 */
export function showStages({ stages, by_method, setup }, go) {
  const longest = Math.max(...stages.map(({ seconds }) => seconds));
  const worstStages = new Set(by_method.map((method) => method.worst_stage));
  const hint = { title: "List the methods whose worst stage this is" };
  /** @type {Heading<StageTiming>[]} */
  const headings = [
    {
      title: "Stage",
      show: ({ name }) =>
        worstStages.has(name) ? button(hint, [name], () => go({ stage: name })) : name,
    },
    { title: "", show: (it) => meter(it.seconds / longest, it.effect ? "pass" : "") },
    { title: "Share", show: (it) => formatShare(it.percent / 100) },
    {
      title: "Time",
      show: (it) => html("span", { title: plural(it.calls, "call") }, [formatTime(it.seconds)]),
    },
    { title: "Spread", hint: "From the median to the fastest and the slowest run", show: spread },
    {
      title: "Executed",
      hint: "The instructions that the processor ran",
      show: ({ instructions }) => (instructions ? formatRoughly(instructions) : undefined),
    },
    { title: "Instructions", show: (it) => removal(it.effect?.instructions_removed) },
    { title: "Blocks", show: (it) => removal(it.effect?.blocks_removed) },
    { title: "Checks", show: (it) => removal(it.effect?.checks_removed) },
    { title: "Arena", show: ({ effect }) => effect && formatBytes(effect.arena_bytes) },
  ];
  fillTable("stages", headings, stages, ({ counters }) =>
    counters?.map(({ name, count }) => `${name}\u00a0${formatCount(count)}`).join(" · "),
  );

  const runs = Math.max(...stages.map(({ samples }) => samples?.length ?? 0));
  // The releases that recorded no setup also took a stage's time from the wall clock.
  const clock = setup ? "CPU time" : "wall time";
  const time = runs > 1 ? `the median ${clock} of ${runs} runs` : clock;
  fill(byId("stages-caption", HTMLElement), [`${time}, and what each pass added or removed`]);
}

/** @param {StageTiming} stage */
function spread({ seconds, samples }) {
  if (!samples || samples.length < 2 || !seconds) return undefined;
  const ends = [Math.min(...samples), Math.max(...samples)];
  const [below, above] = ends.map((end) => Math.round(100 * Math.abs(end / seconds - 1)));
  return html("span", { title: ends.map(formatTime).join(" to ") }, [`−${below}% +${above}%`]);
}

/** @param {number | undefined} count It is negative where a pass has added more than it removed. */
function removal(count) {
  if (!count) return count?.toString();
  const text = `${count < 0 ? "+" : "−"}${formatCount(Math.abs(count))}`;
  return html("span", { class: count < 0 ? "grown" : undefined }, [text]);
}
