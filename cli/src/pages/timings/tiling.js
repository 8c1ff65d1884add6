// Cuts a box into tiles, each of which has room for a name.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** In pixels, what a name needs. */
const [LABEL_WIDTH, LABEL_HEIGHT] = [54, 18];
/** A smaller tile seldom has the shape for its name. */
const MIN_AREA = 2 * LABEL_WIDTH * LABEL_HEIGHT;

/**
 * Gives tiles to as many of the largest as can be named, and a strip along the bottom to the rest.
 * That strip is no thinner than a name, however little it stands for.
 * @param {number[]} sizes The largest first, which is positive.
 * @param {Box} box
 * @returns {{tiles: Box[], rest?: Box}}
 */
export function tile(sizes, box) {
  const sum = (/** @type {number[]} */ numbers) => numbers.reduce((a, b) => a + b, 0);
  const total = sum(sizes);
  const least = (total * MIN_AREA) / (box.width * box.height);
  for (let count = sizes.findLastIndex((size) => size >= least) + 1; count > 0; count--) {
    const shown = sizes.slice(0, count);
    const hasRest = count < sizes.length;
    const strip = hasRest ? Math.max(box.height * (1 - sum(shown) / total), LABEL_HEIGHT) : 0;
    const height = box.height - strip;
    const tiles = height < LABEL_HEIGHT ? [] : squarify(shown, { ...box, height });
    if (tiles.length && tiles.every((it) => it.width >= LABEL_WIDTH && it.height >= LABEL_HEIGHT)) {
      return { tiles, rest: hasRest ? { ...box, y: box.y + height, height: strip } : undefined };
    }
  }
  return { tiles: [], rest: box };
}

/**
 * Cuts a box into tiles that are near to square: they are laid in strips along its shorter side,
 * and a strip takes tiles for as long as that makes its worst one better.
 * @param {number[]} sizes Positive, and the largest first.
 * @param {Box} box
 */
function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  /** @type {Box[]} */
  const tiles = [];
  while (tiles.length < areas.length) {
    const [start, side] = [tiles.length, Math.min(width, height)];
    const worstRatio = (/** @type {number} */ sum, /** @type {number} */ smallest) => {
      return Math.max((areas[start] * side ** 2) / sum ** 2, sum ** 2 / (smallest * side ** 2));
    };
    let [end, sum] = [start + 1, areas[start]];
    while (worstRatio(sum + areas[end], areas[end]) <= worstRatio(sum, areas[end - 1]))
      sum += areas[end++];

    const [thickness, isColumn] = [sum / side, width >= height];
    let along = 0;
    for (const length of areas.slice(start, end).map((area) => area / thickness)) {
      if (isColumn) tiles.push({ x, y: y + along, width: thickness, height: length });
      else tiles.push({ x: x + along, y, width: length, height: thickness });
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return tiles;
}
