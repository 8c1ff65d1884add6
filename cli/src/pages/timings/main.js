// The page of `--timings-out FILE.html`. What is chosen in any part narrows the table and the plot.

import { Address } from "../common/address.js";
import { button, byId, fill } from "../common/dom.js";
import { formatCount, formatShare, formatTime, plural } from "../common/format.js";
import { filtersOf } from "./filters.js";
import { showGroups, showWorkers } from "./groups.js";
import { showMethodTime } from "./method.js";
import { readReport, totalsOf } from "./model.js";
import { Scatter } from "./scatter.js";
import { showStages } from "./stages.js";
import { showSummary } from "./summary.js";
import { MethodTable } from "./table.js";
import { Tree } from "./tree.js";
import { Treemap } from "./treemap.js";
/** @import { Changes } from "../common/address.js" */
/** @import { Filter } from "./filters.js" */
/** @import { Go, Method } from "./model.js" */

const report = readReport();
const tree = new Tree(report);
const address = new Address(showChoice);
const searchBox = byId("search", HTMLInputElement);
const methodsCard = byId("methods-card", HTMLElement);
const scatter = new Scatter(report.by_method, report.unlisted_methods > 0, reveal);
const table = new MethodTable(report.by_method, (method) => scatter.point(method), reveal);
const treemap = new Treemap(tree, refilter, reveal);

/** @type {Filter[]} */
let filters = [];
/** @type {string | undefined} The address, less its method, that the table was listed for. */
let listedFor;

/** @param {URLSearchParams} keys */
function showChoice(keys) {
  const method = report.by_method[parseInt(keys.get("method") ?? "")];
  keys.delete("method");
  if (listedFor !== String(keys)) {
    listedFor = String(keys);
    searchBox.value = keys.get("search") ?? "";
    treemap.show(keys);
    filters = filtersOf(keys, report, treemap.top);
    applyFilters();
  }
  table.mark(method);
  showMethodTime(method, report);
}

function applyFilters() {
  const methods = table.list((method) => filters.every(({ admits }) => admits(method)));
  scatter.choose(methods);

  const lifters = filters.flatMap(({ label, lift }) =>
    label ? [button({ title: "Clear this filter" }, [`${label} ×`], () => refilter(lift))] : [],
  );
  fill(byId("filters", HTMLElement), lifters);
  const [{ seconds }, whole] = [totalsOf(methods), tree.root.totals];
  const count = `${formatCount(methods.length)} of ${plural(whole.methods, "method")}`;
  const share = `${formatShare(seconds / whole.seconds)} of methods' time`;
  fill(byId("matches", HTMLElement), [`${count}, ${formatTime(seconds)} (${share})`]);
}

/**
 * Chooses a method, and lifts the filters that would hide it.
 * @param {Method} method
 * @param {boolean} isByKey
 */
function reveal(method, isByKey = false) {
  const lifts = filters.filter(({ admits }) => !admits(method)).map(({ lift }) => lift);
  const changes = Object.assign({ method: report.by_method.indexOf(method) }, ...lifts);
  address.go(changes, isByKey ? "method" : undefined);
  methodsCard.scrollIntoView({ block: "nearest" });
  table.focus();
}

/**
 * Gives up the chosen method too, so that the new list starts at its top.
 * @param {Changes} changes
 * @param {string} [run]
 */
function refilter(changes, run) {
  address.go({ ...changes, method: undefined }, run);
}

/** @type {Go} */
function listMethods(changes) {
  refilter(changes);
  // A package shows in the treemap, which lies beside its list.
  if ("in" in changes) return;
  methodsCard.scrollIntoView({ block: "nearest" });
  table.focus();
}

searchBox.addEventListener("input", () => {
  refilter({ search: searchBox.value || undefined }, "search");
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});
fill(byId("unlisted", HTMLElement), [
  `This report is a summary. It lists the slowest ${plural(report.by_method.length, "method")}, ` +
    `and has the other ${formatCount(report.unlisted_methods)} only in its totals.`,
]).hidden = !report.unlisted_methods;
showSummary(report);
showStages(report, listMethods);
showGroups(report, tree, listMethods);
showWorkers(report);
address.show();
