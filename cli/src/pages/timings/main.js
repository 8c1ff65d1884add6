// The page of `--timings-out FILE.html`. What is chosen in any part narrows the table and the plot.

import { button, byId, fill, pageData, visible } from "../common/dom.js";
import { formatCount, formatShare, formatTime, plural } from "../common/format.js";
import { searchFilter, totalsOf } from "./model.js";
import { Scatter } from "./scatter.js";
import { fileName, showInputs, showStages, showTotals, showWorkers } from "./summary.js";
import { MethodTable } from "./table.js";
import { Treemap } from "./treemap.js";
/** @import { Filter, Method, Report, SetFilter } from "./model.js" */

const MAX_NAMED_INPUTS = 3;

const report = /** @type {Report} */ (pageData());
const allSeconds = totalsOf(report.by_method).seconds;
const searchBox = byId("search", HTMLInputElement);
/** @type {Map<string, Filter>} */
const filters = new Map();
const scatter = new Scatter(report.by_method, reveal);
const table = new MethodTable(report.by_method, (method) => scatter.point(method));
const treemap = new Treemap(report.by_method, setFilter, reveal);

/** @type {SetFilter} */
function setFilter(kind, filter) {
  if (filter) filters.set(kind, filter);
  else filters.delete(kind);
  if (kind === "package" && !filter) treemap.reset();
  applyFilters();
  if (filter && (kind === "stage" || kind === "input")) {
    byId("methods-card", HTMLElement).scrollIntoView({ block: "nearest" });
  }
}

function applyFilters() {
  const active = [...filters.values()];
  const methods = table.list((method) => active.every(({ admits }) => admits(method)));
  scatter.choose(methods);

  const clearers = [...filters].flatMap(([kind, { label }]) => {
    return label
      ? [button({ title: "Clear this filter" }, [`${label} ×`], () => setFilter(kind))]
      : [];
  });
  fill(byId("filters", HTMLElement), clearers);
  const { seconds } = totalsOf(methods);
  const count = `${formatCount(methods.length)} of ${plural(report.by_method.length, "method")}`;
  fill(byId("matches", HTMLElement), [
    `${count}, ${formatTime(seconds)} (${formatShare(seconds / allSeconds)})`,
  ]);
}

/**
 * Shows a method in the table, with no filter if one would hide it.
 * @param {Method} method
 */
function reveal(method) {
  if (table.reveal(method)) return;
  searchBox.value = "";
  filters.clear();
  setFilter("package");
  table.reveal(method);
}

function showSubject() {
  const names = report.by_input.slice(0, MAX_NAMED_INPUTS).map(({ name }) => fileName(name));
  const others = report.by_input.length - names.length;
  const subject = names.join(", ") + (others ? ` and ${formatCount(others)} more` : "");
  document.title = visible(`${subject} · oatmill timings`);
  fill(byId("subject", HTMLElement), [subject]);
}

searchBox.addEventListener("input", () => setFilter("search", searchFilter(searchBox.value)));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
});
showSubject();
showTotals(report);
showStages(report, setFilter);
showWorkers(report);
showInputs(report, setFilter);
applyFilters();
