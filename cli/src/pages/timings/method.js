// The chosen method, with its time by stage.

import { byId, fill, html } from "../common/dom.js";
import { formatBytes, formatShare, formatTime } from "../common/format.js";
import { meter } from "./cells.js";
import { nameNode } from "./table.js";
/** @import { Method, Report } from "./model.js" */

/**
 * @param {Method | undefined} method
 * @param {Report} report
 */
export function showMethodTime(method, { by_input }) {
  const panel = byId("method", HTMLElement);
  panel.hidden = !method;
  if (!method) return;
  const facts = [
    formatTime(method.seconds),
    `${formatBytes(method.bytecode_bytes)} of bytecode`,
    `${formatBytes(method.code_bytes)} of code`,
    method.tier,
    by_input[method.input]?.name,
    !method.stages?.length && "the report has only its worst stage",
  ];
  const worst = { name: method.worst_stage, seconds: method.worst_stage_seconds };
  const stages = method.stages?.length ? method.stages : [worst];
  const items = stages
    .toSorted((a, b) => b.seconds - a.seconds)
    .map(({ name, seconds }) =>
      html("li", {}, [
        html("span", {}, [name]),
        html("span", {}, [meter(seconds / worst.seconds)]),
        html("span", {}, [formatTime(seconds)]),
        html("span", {}, [formatShare(seconds / method.seconds)]),
      ]),
    );
  fill(panel, [
    html("p", { "aria-live": "polite" }, [
      nameNode(method),
      ` · ${facts.filter(Boolean).join(" · ")}`,
    ]),
    html("ol", {}, items),
  ]);
}
