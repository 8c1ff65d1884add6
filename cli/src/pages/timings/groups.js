// The ranked lists of packages, inputs, tiers and targets, and the workers.

import { button } from "../common/dom.js";
import { formatBytes, formatCount, formatShare, formatTime } from "../common/format.js";
import { fillTable, meter } from "./cells.js";
import { fileName } from "./summary.js";
import { packageName } from "./tree.js";
/** @import { Child } from "../common/dom.js" */
/** @import { Heading } from "./cells.js" */
/** @import { Go, Group, Report } from "./model.js" */
/** @import { Tree } from "./tree.js" */

/** @type {Heading<Group>} */
const METHOD_COUNT = { title: "Methods", show: (it) => formatCount(it.methods) };
/** @type {Heading<Group>[]} */
const SIZES = [
  METHOD_COUNT,
  { title: "Bytecode", show: (it) => formatBytes(it.bytecode_bytes) },
  { title: "Code", hint: "Before linking", show: (it) => formatBytes(it.code_bytes) },
];

/**
 * @param {Report} report
 * @param {Tree} tree
 * @param {Go} go
 */
export function showGroups({ by_package, by_input, by_tier, by_target }, tree, go) {
  /** @type {Heading<Group>} */
  const withSubpackages = {
    title: "With subpackages",
    show(_, index) {
      const { family } = tree.packages[index];
      return family && formatTime(family.totals.seconds);
    },
  };
  showRanking("Package", by_package, [withSubpackages, METHOD_COUNT], ({ name }, index) =>
    button({}, [packageName(name)], () => go(tree.packages[index].address)),
  );
  showRanking("Input", by_input, SIZES, ({ name }, input) =>
    button({ title: name }, [fileName(name)], () => go({ input })),
  );
  showRanking("Tier", by_tier, SIZES, ({ name }) => button({}, [name], () => go({ tier: name })));
  showRanking("Target", by_target, SIZES, ({ name }) => name);
}

/**
 * @param {string} title
 * @param {Group[]} groups
 * @param {Heading<Group>[]} figures Those after a group's time.
 * @param {(group: Group, index: number) => Child} show A group's name.
 */
function showRanking(title, groups, figures, show) {
  const longest = groups.reduce((most, { seconds }) => Math.max(most, seconds), 0);
  /** @type {Heading<Group>[]} */
  const headings = [
    { title, show },
    { title: "", show: (it) => meter(it.seconds / longest) },
    { title: "Time", show: (it) => formatTime(it.seconds) },
  ];
  fillTable(`${title.toLowerCase()}s`, [...headings, ...figures], groups);
}

/** @param {Report} report */
export function showWorkers({ workers, wall_seconds }) {
  /** @type {Heading<Report["workers"][0]>[]} */
  const headings = [
    { title: "Worker", show: (_, number) => String(number) },
    { title: "", show: (it) => meter(it.busy_seconds / wall_seconds, "busy") },
    { title: "Busy", show: (it) => formatShare(it.busy_seconds / wall_seconds) },
    { title: "Wall time", show: (it) => formatTime(it.busy_seconds) },
    { title: "Methods", show: (it) => formatCount(it.methods) },
  ];
  fillTable("workers", headings, workers);
}
