// The page of `oatmill explain`: one method at a time, with a pane for each stage.

import { button, byId, fill, html, pageData, toggle, visible } from "../common/dom.js";
import { nameParts, plural, abridged } from "../common/format.js";
import { compareColumns } from "./diff.js";
import { Trace } from "./follow.js";
import { Graph } from "./graph.js";
import { textOf } from "./model.js";
import { Pane, changeCounts } from "./pane.js";
/** @import { Choice } from "./follow.js" */
/** @import { Explanation, Stage } from "./model.js" */

/** A method with more rows than this, over all its stages, opens as an overview. */
const MAX_OPEN_ROWS = 20_000;
const HINT =
  "Click a value, a block or a line to follow it through the stages. Arrow keys work too.";

const explanation = /** @type {Explanation} */ (pageData());
const methodMenu = byId("methods", HTMLSelectElement);
const graphMenu = byId("graph-stage", HTMLSelectElement);
const graphPanel = byId("graph-panel", HTMLElement);
const graph = new Graph(choose);
const settings = { hasFullNames: false, hasCodeInGraph: false };

let story = explanation.methods[0];
/** @type {Pane[]} */
let panes = [];
/** @type {Stage[]} The stages that have a graph of their own. */
let drawable = [];
/** @type {Trace | undefined} */
let trace;

/** @param {Choice} [choice] */
function choose(choice) {
  trace =
    choice &&
    new Trace(
      story,
      panes.map(({ stage }) => stage),
      choice,
    );
  for (const pane of panes) pane.show(trace);
  const place = choice ? drawable.indexOf(choice.stage) : -1;
  if (place >= 0 && place !== graphMenu.selectedIndex) {
    graphMenu.selectedIndex = place;
    drawGraph();
  }
  graph.show(trace);

  const [subject, ...events] = trace?.events ?? [];
  const before = choice?.span?.[0] === "value" ? undefined : trace?.target.before;
  if (before) events.push(`was ${abridged(textOf(before))}`);
  const told = () => [html("code", {}, [abridged(subject)]), ...events.map((it) => ` · ${it}`)];
  fill(byId("trace", HTMLElement), trace ? told() : [html("span", { class: "muted" }, [HINT])]);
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
 * @param {boolean} isOverview
 */
function arrange(isOverview) {
  byId("panes", HTMLElement).classList.toggle("overview", isOverview);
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
  const node = button(attributes, [title, ...changeCounts(pane.stage)], () => {
    pane.setOpen(true);
    pane.node.scrollIntoView({ block: "nearest", inline: "center" });
  });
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

/** Shows the method whose number is in the address, so that a link can name it. */
function showMethod() {
  story = explanation.methods[Number(location.hash.slice(1))] ?? explanation.methods[0];
  methodMenu.selectedIndex = explanation.methods.indexOf(story);
  showHeading();
  const stages = compareColumns(story.columns);
  panes = stages.map((stage, number) => new Pane(stage, number, choose));
  for (const pane of panes) pane.setFullNames(settings.hasFullNames);
  fill(
    byId("panes", HTMLElement),
    panes.map(({ node }) => node),
  );
  fill(byId("pipeline", HTMLElement), panes.map(pipelineButton));

  drawable = stages.filter(({ column }) => column.lines[0]?.role === "label");
  const option = (/** @type {Stage} */ stage) => {
    return html("option", { selected: stage === finalPass() || undefined }, [stage.column.title]);
  };
  fill(graphMenu, drawable.map(option));
  const rowCount = story.columns.reduce((sum, { lines }) => sum + lines.length, 0);
  arrange(rowCount > MAX_OPEN_ROWS);
  choose();
  drawGraph();
}

fill(
  methodMenu,
  explanation.methods.map(({ name }) => html("option", {}, [abridged(name)])),
);
methodMenu.hidden = explanation.methods.length === 1;
methodMenu.addEventListener("change", () => (location.hash = String(methodMenu.selectedIndex)));
graphMenu.addEventListener("change", drawGraph);
addEventListener("hashchange", showMethod);
addEventListener("keydown", ({ key }) => key === "Escape" && choose());
byId("show-changes", HTMLElement).addEventListener("click", () => arrange(false));
byId("show-overview", HTMLElement).addEventListener("click", () => arrange(true));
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
toggle("show-graph", innerWidth >= 1100, (isOn) => {
  graphPanel.hidden = !isOn;
  drawGraph();
});
showMethod();
