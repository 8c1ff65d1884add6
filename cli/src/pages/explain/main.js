// The page of `oatmill explain`: one method at a time, with a pane for each stage.

import { Address } from "../common/address.js";
import { button, byId, fill, html, pageData, toggle, visible } from "../common/dom.js";
import { restoreFocus, shareTabStop } from "../common/focus.js";
import { nameParts, plural, abridged } from "../common/format.js";
import { compareColumns } from "./diff.js";
import { Trace, stagesIn } from "./follow.js";
import { Graph } from "./graph.js";
import { Lineage } from "./lineage.js";
import { Pane, changeCounts } from "./pane.js";
import { placeRemarks, remarkCounts } from "./remarks.js";
/** @import { Choice } from "./follow.js" */
/** @import { Explanation, Stage, Story } from "./model.js" */

/** A method with more rows than this, over all its stages, opens as an overview. */
const MAX_OPEN_ROWS = 20_000;
/** In pixels. On a narrower screen, four columns of code leave no room for the graph. */
const WIDTH_FOR_GRAPH = 1400;
const HINT =
  "Click a value, a block or a line to follow it through the stages. Arrow keys work too.";

const explanation = /** @type {Explanation} */ (pageData());
const methodMenu = byId("methods", HTMLSelectElement);
const graphMenu = byId("graph-stage", HTMLSelectElement);
const paneRow = byId("panes", HTMLElement);
const graphPanel = byId("graph-panel", HTMLElement);
const address = new Address(showAddress);
const graph = new Graph(choose);
const settings = { hasFullNames: false, hasCodeInGraph: false };

/** @type {Story} */
let story;
/** @type {Stage[]} */
let stages = [];
/** @type {Lineage} */
let lineage;
/** @type {Pane[]} */
let panes = [];
/** @type {Stage[]} The stages that have a graph of their own. */
let drawable = [];
/** @type {string | null | undefined} What the address said when the panes were last arranged. */
let arrangedFor;
/** @type {Trace | undefined} */
let trace;

/**
 * The keys that name a choice in the address.
 * @param {Choice} [choice]
 */
function keysOf(choice) {
  const { stage, row, span, remark } = choice ?? {};
  return {
    stage: stage?.column.title,
    row: row && stage?.rows.indexOf(row),
    word: span && row?.line.spans.indexOf(span),
    remark: remark && stage?.remarks.indexOf(remark),
  };
}

/**
 * @param {URLSearchParams} keys
 * @returns {Choice | undefined}
 */
function choiceOf(keys) {
  const number = (/** @type {string} */ key) => parseInt(keys.get(key) ?? "");
  const stage = stages.find(({ column }) => column.title === keys.get("stage"));
  const [row, remark] = [stage?.rows[number("row")], stage?.remarks[number("remark")]];
  return stage && (row || remark) && { stage, row, span: row?.line.spans[number("word")], remark };
}

/**
 * @param {Choice} [choice]
 * @param {boolean} isByArrow
 */
function choose(choice, isByArrow = false) {
  address.go(keysOf(choice), isByArrow ? "arrows" : undefined);
}

/** @param {URLSearchParams} keys */
function showAddress(keys) {
  const focused = paneRow.querySelector(":focus");
  const wanted = explanation.methods[Number(keys.get("method"))] ?? explanation.methods[0];
  if (wanted !== story) showMethod(wanted);
  if (arrangedFor !== keys.get("view")) arrange(keys.get("view"));
  if (focused && !focused.checkVisibility()) restoreFocus(focused, paneRow);
  showChoice(choiceOf(keys));
}

/** @param {Choice | undefined} choice */
function showChoice(choice) {
  trace = choice && new Trace(story, stages, lineage, choice);
  for (const pane of panes) pane.show(trace);
  const place = choice ? drawable.indexOf(choice.stage) : -1;
  if (place >= 0 && place !== graphMenu.selectedIndex) {
    graphMenu.selectedIndex = place;
    drawGraph();
  }
  graph.show(trace);

  const words = trace
    ? [html("code", {}, [abridged(trace.subject)]), ...trace.events.map((it) => ` · ${it}`)]
    : [html("span", { class: "muted" }, [HINT])];
  fill(byId("trace", HTMLElement), words);
}

function drawGraph() {
  if (graphPanel.hidden) return;
  graph.draw(drawable[graphMenu.selectedIndex], settings.hasCodeInGraph);
  graph.show(trace);
}

/** The IR that the back end was given. */
function finalPass() {
  return drawable.findLast(({ column }) => column.language === "ir");
}

/**
 * Opens the pane of each stage that changed something or, as an overview, one for each language.
 * @param {string | null} view
 */
function arrange(view) {
  arrangedFor = view;
  const rowCount = story.columns.reduce((sum, { lines }) => sum + lines.length, 0);
  const isOverview = view ? view === "overview" : rowCount > MAX_OPEN_ROWS;
  paneRow.classList.toggle("overview", isOverview);
  for (const pane of panes) {
    const { language, state } = pane.stage.column;
    const isInterim = language === "ir" && pane.stage !== finalPass();
    pane.setOpen(state === "listed" && !(isOverview && isInterim));
  }
}

/** @param {Pane} pane */
function pipelineButton(pane) {
  const { title, state } = pane.stage.column;
  const attributes = { class: state, title: state === "listed" ? undefined : state };
  const counts = [...changeCounts(pane.stage), ...remarkCounts(pane.stage)];
  const node = button(attributes, [title, ...counts], () => pane.visit());
  node.disabled = state === "skipped";
  return node;
}

function showHeading() {
  const { name, origin, bytecode_bytes, code_bytes, problem, inlined } = story;
  const [holder, simple, type] = nameParts(name);
  document.title = visible(`${abridged(holder)}${simple} · oatmill explain`);
  const descriptor = html("span", { class: "muted" }, [abridged(type)]);
  fill(byId("name", HTMLElement), [holder, html("strong", {}, [simple]), html("wbr"), descriptor]);
  const facts = [
    `${plural(bytecode_bytes, "byte")} of bytecode`,
    code_bytes !== null && `${plural(code_bytes, "byte")} of ${explanation.target} code`,
    inlined.length > 0 && `${plural(inlined.length, "call")} inlined`,
  ];
  fill(byId("facts", HTMLElement), [facts.filter(Boolean).join(" · ")]).title = visible(
    `${origin}, compiled by oatmill ${explanation.build}`,
  );
  fill(byId("problem", HTMLElement), [problem ?? ""]).hidden = !problem;
}

/** @param {Story} method */
function showMethod(method) {
  [story, trace, arrangedFor] = [method, undefined, undefined];
  methodMenu.selectedIndex = explanation.methods.indexOf(story);
  showHeading();
  stages = compareColumns(story.columns);
  placeRemarks(story.remarks ?? [], stages);
  lineage = new Lineage(stagesIn(stages, "ir"));
  panes = stages.map((stage, number) => new Pane(stage, number, choose));
  for (const pane of panes) pane.setFullNames(settings.hasFullNames);
  fill(
    paneRow,
    panes.map(({ node }) => node),
  );
  const buttons = panes.map(pipelineButton);
  shareTabStop(buttons.filter(({ disabled }) => !disabled));
  fill(byId("pipeline", HTMLElement), buttons);

  drawable = stages.filter(({ column }) => column.lines[0]?.role === "label");
  const option = (/** @type {Stage} */ stage) => {
    return html("option", { selected: stage === finalPass() || undefined }, [stage.column.title]);
  };
  fill(graphMenu, drawable.map(option));
  drawGraph();
}

fill(
  methodMenu,
  explanation.methods.map(({ name }) => html("option", {}, [abridged(name)])),
);
methodMenu.hidden = explanation.methods.length === 1;
methodMenu.addEventListener("change", () =>
  address.go({ ...keysOf(), method: methodMenu.selectedIndex }),
);
graphMenu.addEventListener("change", drawGraph);
addEventListener("keydown", ({ key }) => key === "Escape" && choose());
for (const view of ["changes", "overview"]) {
  byId(`show-${view}`, HTMLElement).addEventListener("click", () => {
    // Panes may have been folded or opened since.
    arrangedFor = undefined;
    address.go({ view });
  });
}
byId("zoom-in", HTMLElement).addEventListener("click", () => graph.zoom(1.25));
byId("zoom-out", HTMLElement).addEventListener("click", () => graph.zoom(0.8));
toggle("full-names", false, (isOn) => {
  settings.hasFullNames = isOn;
  for (const pane of panes) pane.setFullNames(isOn);
});
toggle("graph-code", false, (isOn) => {
  settings.hasCodeInGraph = isOn;
  graphPanel.classList.toggle("wide", isOn);
  drawGraph();
});
toggle("show-graph", innerWidth >= WIDTH_FOR_GRAPH, (isOn) => {
  graphPanel.hidden = !isOn;
  drawGraph();
});
address.show();
