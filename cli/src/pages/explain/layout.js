// Lays out a directed graph in layers, after Sugiyama: break the cycles, give each node a layer,
// order the layers so that few edges cross, and then place the nodes so that edges run straight.
//
// An edge that passes a layer has a waypoint there. Edges to one node share their waypoints, which
// keeps the many edges to an exception handler from growing with the square of the method.

/**
 * @typedef {{width: number, height: number, successors: number[]}} Shape The first is the entry.
 *
 * @typedef {object} Spot A node or a waypoint. `x` is its middle, and `y` its top.
 * @property {number} layer
 * @property {number} width
 * @property {number} height
 * @property {number} x
 * @property {number} y
 * @property {number} order Its place in the layer.
 * @property {Spot[]} above
 * @property {Spot[]} below
 * @property {Spot} [beside] For either end of a loop's way back, the node that it belongs next to.
 *
 * @typedef {{from: number, to: number, index: number, isBack: boolean, way: Spot[]}} Route
 * @typedef {{nodes: Spot[], routes: Route[], width: number, height: number}} Layout
 */

export const MAX_SPOTS = 20_000;
export const LAYER_GAP = 34;
const [NODE_GAP, WAY_GAP, MARGIN] = [16, 9, 14];
const SWEEPS = 12;

/**
 * @param {Shape[]} shapes
 * @returns {Layout | undefined} Nothing if it would take more than `MAX_SPOTS`.
 */
export function layOut(shapes) {
  const { postorder, routes } = search(shapes);
  const nodes = shapes.map(({ width, height }) => newSpot(0, width, height));
  const topological = postorder.reverse();
  for (const from of topological) {
    for (const { to, isBack } of routes[from]) {
      if (!isBack) nodes[to].layer = Math.max(nodes[to].layer, nodes[from].layer + 1);
    }
  }
  const layers = connect(nodes, topological, routes);
  if (!layers) return undefined;
  untangle(layers);
  return { nodes, routes: routes.flat(), width: placeAcross(layers), height: placeDown(layers) };
}

/**
 * @param {number} layer
 * @returns {Spot}
 */
function newSpot(layer, width = 0, height = 0) {
  return { layer, width, height, x: 0, y: 0, order: 0, above: [], below: [] };
}

/**
 * A depth-first search, which finds the edges that close cycles.
 * @param {Shape[]} shapes
 */
function search(shapes) {
  /** @type {Route[][]} */
  const routes = shapes.map(({ successors }, from) =>
    successors.map((to, index) => ({ from, to, index, isBack: false, way: [] })),
  );
  const [seen, open] = [new Set(), new Set()];
  const postorder = [];
  for (const root of shapes.keys()) {
    const path = seen.has(root) ? [] : [{ node: root, pending: [...routes[root]] }];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      seen.add(top.node);
      open.add(top.node);
      const route = top.pending.pop();
      if (!route) {
        open.delete(top.node);
        postorder.push(top.node);
        path.pop();
      } else if (seen.has(route.to)) {
        route.isBack = open.has(route.to);
      } else {
        path.push({ node: route.to, pending: [...routes[route.to]] });
      }
    }
  }
  return { postorder, routes };
}

/**
 * Gives each route its waypoints, from the top down, and joins the spots of neighbouring layers.
 * @param {Spot[]} nodes
 * @param {number[]} topological
 * @param {Route[][]} routes
 */
function connect(nodes, topological, routes) {
  /** @type {Spot[][]} */
  const layers = [];
  let count = 0;
  const add = (/** @type {Spot} */ spot) => {
    (layers[spot.layer] ??= []).push(spot);
    count++;
    return spot;
  };
  const join = (/** @type {Spot} */ upper, /** @type {Spot} */ lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };
  /** For each node, the waypoints that lead down to it and back up to it, the nearest first. */
  const chains = nodes.map(() => /** @type {[Spot[], Spot[]]} */ ([[], []]));
  for (const from of topological) {
    const source = add(nodes[from]);
    for (const route of routes[from]) {
      const [target, [down, up]] = [nodes[route.to], chains[route.to]];
      if (route.isBack) {
        while (target.layer + up.length <= source.layer) {
          up.push(add(newSpot(target.layer + up.length)));
          if (up.length > 1) join(up[up.length - 2], up[up.length - 1]);
        }
        route.way = up.slice(0, source.layer - target.layer + 1);
        up[0].beside = target;
        route.way[route.way.length - 1].beside ??= source;
      } else {
        while (target.layer - down.length - 1 > source.layer) {
          down.push(add(newSpot(target.layer - down.length - 1)));
          join(down[down.length - 1], down[down.length - 2] ?? target);
        }
        route.way = down.slice(0, target.layer - source.layer - 1).reverse();
        join(source, route.way[0] ?? target);
      }
      if (count > MAX_SPOTS) return undefined;
    }
  }
  return layers;
}

/**
 * Sorts each layer by where its neighbours are, down and up in turn, and keeps the best order.
 * @param {Spot[][]} layers
 */
function untangle(layers) {
  const number = (/** @type {Spot[]} */ layer) => layer.forEach((spot, at) => (spot.order = at));
  layers.forEach(number);
  let best = { crossings: Infinity, layers };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const side = sweep % 2 ? "below" : "above";
    for (const layer of side === "above" ? layers : layers.toReversed()) {
      /** @type {(spot: Spot) => number} */
      const centre = (spot) => {
        const neighbours = spot[side];
        if (neighbours.length)
          return neighbours.reduce((sum, it) => sum + it.order, 0) / neighbours.length;
        return spot.beside
          ? centre(spot.beside) + 1e-6 * Math.sign(spot.order - spot.beside.order)
          : NaN;
      };
      // A spot without a neighbour on this side stays where it is.
      const centres = new Map(layer.map((spot) => [spot, centre(spot)]));
      const isFree = (/** @type {Spot} */ spot) => !Number.isNaN(centres.get(spot));
      const free = layer
        .filter(isFree)
        .sort((a, b) => Number(centres.get(a)) - Number(centres.get(b)));
      let next = 0;
      layer.forEach((spot, at) => (layer[at] = isFree(spot) ? free[next++] : spot));
      number(layer);
    }
    const crossings = layers.reduce((sum, layer) => sum + countCrossings(layer), 0);
    if (crossings < best.crossings) best = { crossings, layers: layers.map((layer) => [...layer]) };
  }
  best.layers.forEach((layer, at) => number((layers[at] = layer)));
}

/**
 * How many pairs of edges cross below a layer, and how many spots a loop's turn must pass in it.
 * @param {Spot[]} layer
 */
function countCrossings(layer) {
  const ends = layer.flatMap(({ below }) => below.map(({ order }) => order).sort((a, b) => a - b));
  // A Fenwick tree of how many edges so far end at or before each place.
  const tree = new Uint32Array(ends.reduce((most, end) => Math.max(most, end), 0) + 2);
  let crossings = 0;
  ends.forEach((end, earlier) => {
    crossings += earlier;
    for (let at = end + 1; at > 0; at -= at & -at) crossings -= tree[at];
    for (let at = end + 1; at < tree.length; at += at & -at) tree[at]++;
  });
  for (const { order, beside } of layer)
    crossings += beside ? Math.abs(order - beside.order) - 1 : 0;
  return crossings;
}

/**
 * Pulls each layer toward its neighbours, again and again, and returns the width.
 * @param {Spot[][]} layers
 */
function placeAcross(layers) {
  for (let sweep = 0; sweep < 4 * SWEEPS; sweep++) {
    (sweep % 2 ? layers.toReversed() : layers).forEach((layer) =>
      relax(layer, sweep >= 2 * SWEEPS),
    );
  }
  const spots = layers.flat();
  const left = spots.reduce((least, { x, width }) => Math.min(least, x - width / 2), Infinity);
  for (const spot of spots) spot.x += MARGIN - left;
  return spots.reduce((most, { x, width }) => Math.max(most, x + width / 2), 0) + MARGIN;
}

/**
 * Puts a layer's spots as near to their neighbours as their order and widths allow. With the room
 * that they need taken out, that is isotonic regression: spots that collide move on as one pool.
 * @param {Spot[]} layer
 * @param {boolean} snaps Whether near neighbours pull harder, which lines spots up exactly.
 */
function relax(layer, snaps) {
  /** @type {{sum: number, weight: number, size: number}[]} */
  const pools = [];
  const offsets = [0];
  layer.forEach((spot, at) => {
    const left = layer[at - 1];
    if (left) {
      const gap = left.width && spot.width ? NODE_GAP : WAY_GAP;
      offsets.push(offsets[at - 1] + (left.width + spot.width) / 2 + gap);
    }
    const pool = { sum: 1e-3 * (spot.x - offsets[at]), weight: 1e-3, size: 1 };
    for (const other of [...spot.above, ...spot.below, ...(spot.beside ? [spot.beside] : [])]) {
      // A long edge is the one that a bend spoils most.
      const pull = other === spot.beside ? 0.3 : spot.width || other.width ? 1 : 6;
      const weight = snaps ? (100 * pull) / (1 + (other.x - spot.x) ** 2) : pull;
      pool.sum += weight * (other.x - offsets[at]);
      pool.weight += weight;
    }
    for (
      let last = pools.at(-1);
      last && last.sum / last.weight > pool.sum / pool.weight;
      last = pools.at(-1)
    ) {
      pool.sum += last.sum;
      pool.weight += last.weight;
      pool.size += last.size;
      pools.pop();
    }
    pools.push(pool);
  });
  let at = 0;
  for (const { sum, weight, size } of pools) {
    for (const end = at + size; at < end; at++) layer[at].x = sum / weight + offsets[at];
  }
}

/**
 * Stacks the layers, and returns the height. Each spot takes the height of its layer.
 * @param {Spot[][]} layers
 */
function placeDown(layers) {
  let top = LAYER_GAP / 2;
  for (const layer of layers) {
    const tallest = layer.reduce((most, { height }) => Math.max(most, height), 0);
    for (const spot of layer) Object.assign(spot, { y: top, height: tallest });
    top += tallest + LAYER_GAP;
  }
  return top;
}
