// What a pass says that it did or declined, under its column.

import { button, html } from "../common/dom.js";
import { shareTabStop } from "../common/focus.js";
import { abridged } from "../common/format.js";
/** @import { Remark, Stage } from "./model.js" */

const OUTCOMES = /** @type {const} */ (["done", "missed"]);

/**
 * Gives each remark to its pass's stage, or to the bytecode's if the pass has no lines.
 * @param {Remark[]} remarks
 * @param {Stage[]} stages
 */
export function placeRemarks(remarks, stages) {
  for (const remark of remarks) {
    const own = stages.find(
      (it) => it.column.title === remark.pass && it.column.state !== "skipped",
    );
    (own ?? stages[0]).remarks.push(remark);
  }
}

/** @param {Stage} stage */
export function remarkCounts({ remarks }) {
  return OUTCOMES.flatMap((outcome) => {
    const count = remarks.filter((remark) => remark.outcome === outcome).length;
    const attributes = { class: `count ${outcome}`, title: `${count} ${outcome}` };
    return count ? [html("span", attributes, [String(count)])] : [];
  });
}

/**
 * @param {Stage} stage
 * @param {boolean} hasFullNames
 * @param {(remark: Remark) => void} choose
 */
export function remarkButtons({ remarks, column }, hasFullNames, choose) {
  const buttons = remarks.map((remark) => {
    const { pass, outcome, name, message, at } = remark;
    const source = [pass !== column.title && pass, name, at].filter(Boolean).join(" · ");
    const parts = [
      html("strong", { class: outcome }, [outcome]),
      ` ${hasFullNames ? message : abridged(message)} `,
      html("span", { class: "muted" }, [source]),
    ];
    return button({}, parts, () => choose(remark));
  });
  shareTabStop(buttons);
  return buttons;
}
