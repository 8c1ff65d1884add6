// Draws a stage's control-flow graph.

import { byId, fill, html, svg } from "../common/dom.js";
import { shareTabStop } from "../common/focus.js";
import { formatCount, abridged } from "../common/format.js";
import { LAYER_GAP, MAX_SPOTS, layOut } from "./layout.js";
import { operationOf, survivors, textOf, wordsOf } from "./model.js";
/** @import { Choice, Trace } from "./follow.js" */
/** @import { Layout, Route, Shape } from "./layout.js" */
/** @import { Row, Stage } from "./model.js" */

/** @typedef {Shape & {rows: Row[], texts: string[], kinds: string[]}} Block */

const [CHARACTER_WIDTH, LINE_HEIGHT, PADDING, ARROW] = [6.65, 14, 6, 6];
const [MAX_NODE_LINES, MAX_NODE_COLUMNS] = [14, 44];

/** @type {Record<string, string[] | undefined>} What the edges of an exit stand for, in order. */
const EDGE_KINDS = {
  branch: ["then", "else"],
  brif: ["then", "else"],
  try: ["", "catch"],
  try_call: ["", "catch"],
  try_call_indirect: ["", "catch"],
};

export class Graph {
  /** @type {{rows: Row[], node: SVGElement}[]} */
  #nodes = [];
  /** @type {{ends: Row[], node: SVGElement}[]} */
  #edges = [];
  #view = byId("graph", HTMLElement);
  #choose;

  /** @param {(choice: Choice) => void} choose */
  constructor(choose) {
    this.#choose = choose;
  }

  /**
   * @param {Stage | undefined} stage
   * @param {boolean} hasCode Whether a block shows its instructions.
   */
  draw(stage, hasCode) {
    const blocks = stage ? blocksOf(stage, hasCode) : [];
    const layout = layOut(blocks);
    if (!stage || !layout) {
      const limit = `A graph is drawn up to ${formatCount(MAX_SPOTS)} blocks and bends of edges.`;
      [this.#nodes, this.#edges] = [[], []];
      fill(this.#view, [html("p", { class: "muted" }, [stage ? limit : "There is no IR."])]);
      return;
    }
    this.#nodes = blocks.map((block, index) => {
      const node = blockNode(block, layout.nodes[index]);
      const choose = () => this.#choose({ stage, row: block.rows[0] });
      node.addEventListener("click", choose);
      node.addEventListener("keydown", ({ key }) => key === "Enter" && choose());
      return { rows: block.rows, node };
    });
    shareTabStop(this.#nodes.map(({ node }) => node));
    this.#edges = layout.routes.map((route) => ({
      ends: [route.from, route.to].map((index) => blocks[index].rows[0]),
      node: edgeNode(route, blocks, layout),
    }));
    const viewBox = `0 0 ${layout.width} ${layout.height}`;
    const parts = [...this.#edges, ...this.#nodes].map(({ node }) => node);
    fill(this.#view, [svg("svg", { viewBox, width: layout.width }, parts)]);
    this.zoom(Math.max(0.6, Math.min(1, (this.#view.clientWidth - 12) / layout.width)));
    this.#nodes[0].node.scrollIntoView({ block: "nearest", inline: "center" });
  }

  /** @param {number} factor */
  zoom(factor) {
    const picture = this.#view.querySelector("svg");
    picture?.setAttribute("width", String(picture.width.baseVal.value * factor));
  }

  /** @param {Trace | undefined} trace */
  show(trace) {
    for (const { rows, node } of this.#nodes) {
      const ties = rows.map((row) => trace?.ties.get(row));
      node.dataset.tie = ties.includes("same") ? "same" : (ties.find(Boolean) ?? "");
    }
    for (const { ends, node } of this.#edges) {
      node.classList.toggle(
        "traced",
        ends.some((label) => trace?.target?.first === label.first),
      );
    }
    const first = this.#view.querySelector('[data-tie="same"]');
    first?.scrollIntoView({ block: "nearest", inline: "center" });
  }
}

/**
 * @param {Stage} stage
 * @param {boolean} hasCode
 * @returns {Block[]}
 */
function blocksOf(stage, hasCode) {
  const groups = Map.groupBy(survivors(stage), ({ block }) => block);
  const indices = new Map([...groups.keys()].map((name, index) => [name, index]));
  return [...groups.values()].map((rows) => {
    const exit = rows[rows.length - 1].line;
    const operation = operationOf(exit).split(".")[0];
    const targets = [...new Set(wordsOf(exit, "link"))];
    const texts = hasCode
      ? codeOf(rows)
      : [rows[0].block + (targets.length ? "" : ` ${operation}`)];
    return {
      rows,
      texts,
      kinds: EDGE_KINDS[operation] ?? [],
      successors: targets.flatMap((name) => indices.get(name) ?? []),
      width: Math.max(...texts.map((text) => text.length)) * CHARACTER_WIDTH + 3 * PADDING,
      height: texts.length * LINE_HEIGHT + 2 * PADDING,
    };
  });
}

/** @param {Row[]} rows */
function codeOf(rows) {
  const texts = rows.map(({ line }) => abridged(textOf(line)));
  const excess = texts.length - MAX_NODE_LINES;
  if (excess > 0) texts.splice(MAX_NODE_LINES - 2, excess + 1, `… ${excess + 1} more`);
  return texts.map((text) =>
    text.length > MAX_NODE_COLUMNS ? `${text.slice(0, MAX_NODE_COLUMNS - 1)}…` : text,
  );
}

/**
 * @param {Block} block
 * @param {{x: number, y: number}} spot
 */
function blockNode({ rows, texts, width, height }, { x, y }) {
  const [label] = rows;
  const change =
    label.change === "added" ? "added" : rows.some((row) => row.change) ? "changed" : "";
  const lines = texts.map((text, index) =>
    svg("text", { x: 1.5 * PADDING, y: PADDING + (index + 0.78) * LINE_HEIGHT }, [text]),
  );
  const attributes = {
    class: `node ${change} ${textOf(label.line).endsWith(" cold:") ? "cold" : ""}`,
    transform: `translate(${x - width / 2} ${y})`,
    role: "button",
    "aria-label": label.block,
  };
  return svg("g", attributes, [svg("rect", { width, height, rx: 5 }), ...lines]);
}

/**
 * An edge leaves the bottom of a block and enters the top of another, even on its way back up.
 * @param {Route} route
 * @param {Block[]} blocks
 * @param {Layout} layout
 */
function edgeNode({ from, to, index, isBack, way }, blocks, { nodes }) {
  const [source, target] = [nodes[from], nodes[to]];
  /** Where an edge meets a block: toward its other end, so that edges do not cross at the block. */
  const port = (/** @type {number} */ block, /** @type {number} */ toward) => {
    const [{ x }, { width }] = [nodes[block], blocks[block]];
    return x + (width / 2 - PADDING) * Math.tanh((toward - x) / Math.max(width, 70));
  };
  const spots = isBack ? way.toReversed() : way;
  let [x, y] = [port(from, (spots[0] ?? target).x), source.y + source.height];
  let path = `M${x} ${source.y + blocks[from].height}V${y}`;
  // Each curve starts and ends vertically: 1 stands for downward, and -1 for upward.
  let heading = 1;
  const curveTo = (/** @type {number[]} */ ...[endX, endY, endHeading]) => {
    const pull = LAYER_GAP / 2;
    path += `C${x} ${y + heading * pull} ${endX} ${endY - endHeading * pull} ${endX} ${endY}`;
    [x, y, heading] = [endX, endY, endHeading];
  };
  for (const spot of spots) {
    const [entry, exit] = isBack ? [spot.y + spot.height, spot.y] : [spot.y, spot.y + spot.height];
    curveTo(spot.x, entry, isBack ? -1 : 1);
    path += `V${(y = exit)}`;
  }
  curveTo(port(to, (spots.at(-1) ?? source).x), target.y - ARROW, 1);
  const kind = isBack ? "loop" : (blocks[from].kinds[index] ?? "");
  return svg("g", { class: `edge ${kind}` }, [
    svg("path", { d: path }),
    svg("polygon", { points: `${x - ARROW / 2},${y} ${x + ARROW / 2},${y} ${x},${target.y}` }),
  ]);
}
