// Each method's time against its size, on logarithmic axes. Points go on a canvas, as there may be
// hundreds of thousands.

import { byId, fill } from "../common/dom.js";
import { formatBytes, formatCount, formatTime, abridged } from "../common/format.js";
/** @import { Method } from "./model.js" */

const INSET = { left: 52, right: 28, top: 8, bottom: 20 };
/** How near the pointer must come to a point, in pixels. */
const REACH = 12;
/** Fewer methods than this, within a doubling of size, have no median worth drawing. */
const MIN_SAMPLE = 5;

/** An axis over whole powers of ten. */
class Axis {
  /** @param {number[]} values */
  constructor(values) {
    const powers = values.filter((value) => value > 0).map(Math.log10);
    this.low = Math.floor(powers.reduce((a, b) => Math.min(a, b), powers[0] ?? 0));
    this.high = Math.ceil(powers.reduce((a, b) => Math.max(a, b), this.low + 1));
    this.ticks = Array.from(
      { length: this.high - this.low + 1 },
      (_, step) => 10 ** (this.low + step),
    );
  }

  /**
   * How far along a value lies, from 0 to 1.
   * @param {number} value
   */
  share(value) {
    return Math.max(Math.log10(value) - this.low, 0) / (this.high - this.low);
  }
}

export class Scatter {
  #canvas = byId("scatter", HTMLCanvasElement);
  #plot = { width: 0, height: 0 };
  /** @type {ImageData | undefined} All but the ring, which moves far more often than they do. */
  #picture;
  #all;
  #chosen;
  #sizes;
  #times;
  #medians;
  #caption;

  /**
   * @param {Method[]} methods
   * @param {boolean} isSummary Whether they are only the slowest, whose median would mislead.
   * @param {(method: Method) => void} reveal
   */
  constructor(methods, isSummary, reveal) {
    this.#all = this.#chosen = methods;
    this.#sizes = new Axis(methods.map((method) => method.bytecode_bytes));
    this.#times = new Axis(methods.map((method) => method.seconds));
    this.#medians = isSummary ? [] : mediansOf(methods);
    const scope = isSummary ? "A summary has only the slowest." : "The line is the median.";
    this.#caption = `Each method by its bytes of bytecode. ${scope}`;
    this.#canvas.addEventListener("pointermove", (event) => this.point(this.#nearest(event)));
    this.#canvas.addEventListener("pointerleave", () => this.point(undefined));
    this.#canvas.addEventListener("click", (event) => {
      const method = this.#nearest(event);
      if (method) reveal(method);
    });
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  /** @param {Method[]} methods Those to bring out from among all. */
  choose(methods) {
    this.#chosen = methods;
    this.#draw();
  }

  /** @param {Method | undefined} method The one to ring and to name. */
  point(method) {
    const facts = method && [
      formatTime(method.seconds),
      formatBytes(method.bytecode_bytes),
      abridged(method.name),
    ];
    fill(byId("pointed", HTMLElement), [facts?.join(" · ") ?? this.#caption]);
    const pen = this.#canvas.getContext("2d");
    if (!pen || !this.#picture) return;
    pen.putImageData(this.#picture, 0, 0);
    if (!method) return;
    pen.strokeStyle = this.#colour("--red");
    pen.beginPath();
    pen.arc(this.#x(method.bytecode_bytes), this.#y(method.seconds), 5, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** @param {number} bytes */
  #x(bytes) {
    return INSET.left + this.#sizes.share(bytes) * this.#plot.width;
  }

  /** @param {number} seconds */
  #y(seconds) {
    return INSET.top + (1 - this.#times.share(seconds)) * this.#plot.height;
  }

  /**
   * A canvas knows neither variables nor `light-dark()`, so the style sheet must resolve them.
   * @param {string} variable
   */
  #colour(variable) {
    this.#canvas.style.color = `var(${variable})`;
    return getComputedStyle(this.#canvas).color;
  }

  /**
   * The method under the pointer, which is a chosen one if any is within reach.
   * @param {MouseEvent} event
   */
  #nearest(event) {
    return this.#nearestOf(this.#chosen, event) ?? this.#nearestOf(this.#all, event);
  }

  /**
   * @param {Method[]} methods
   * @param {MouseEvent} event
   */
  #nearestOf(methods, { offsetX, offsetY }) {
    let nearest;
    let least = REACH;
    for (const method of methods) {
      const distance = Math.hypot(
        this.#x(method.bytecode_bytes) - offsetX,
        this.#y(method.seconds) - offsetY,
      );
      if (distance < least) [nearest, least] = [method, distance];
    }
    return nearest;
  }

  #draw() {
    const { clientWidth, clientHeight } = this.#canvas;
    const pen = this.#canvas.getContext("2d", { willReadFrequently: true });
    if (!pen || !clientWidth || !clientHeight) return;
    const [width, height] = [clientWidth, clientHeight].map((length) =>
      Math.ceil(length * devicePixelRatio),
    );
    Object.assign(this.#canvas, { width, height });
    this.#plot = {
      width: clientWidth - INSET.left - INSET.right,
      height: clientHeight - INSET.top - INSET.bottom,
    };
    pen.scale(devicePixelRatio, devicePixelRatio);

    this.#drawAxes(pen);
    if (this.#chosen.length < this.#all.length) this.#drawPoints(pen, this.#all, "--rule");
    this.#drawPoints(pen, this.#chosen, "--blue");
    pen.lineWidth = 2;
    pen.strokeStyle = this.#colour("--accent");
    pen.beginPath();
    for (const [bytes, seconds] of this.#medians) pen.lineTo(this.#x(bytes), this.#y(seconds));
    pen.stroke();
    this.#picture = pen.getImageData(0, 0, width, height);
    this.point(undefined);
  }

  /** @param {CanvasRenderingContext2D} pen */
  #drawAxes(pen) {
    const [rule, muted] = [this.#colour("--rule"), this.#colour("--muted")];
    const { width, height } = this.#plot;
    pen.fillStyle = rule;
    for (const bytes of this.#sizes.ticks)
      pen.fillRect(Math.round(this.#x(bytes)), INSET.top, 1, height);
    for (const time of this.#times.ticks)
      pen.fillRect(INSET.left, Math.round(this.#y(time)), width, 1);
    Object.assign(pen, {
      fillStyle: muted,
      font: "11px system-ui, sans-serif",
      textAlign: "center",
    });
    for (const bytes of this.#sizes.ticks)
      pen.fillText(formatCount(bytes), this.#x(bytes), INSET.top + height + 15);
    pen.textAlign = "right";
    for (const time of this.#times.ticks)
      pen.fillText(formatTime(time), INSET.left - 6, this.#y(time) + 4);
  }

  /**
   * Draws one point for each pixel that has methods, the more opaque the more it has.
   * @param {CanvasRenderingContext2D} pen
   * @param {Method[]} methods
   * @param {string} colour
   */
  #drawPoints(pen, methods, colour) {
    const stride = this.#canvas.clientWidth;
    const counts = new Uint32Array(stride * this.#canvas.clientHeight);
    for (const { bytecode_bytes, seconds } of methods) {
      counts[Math.round(this.#y(seconds)) * stride + Math.round(this.#x(bytecode_bytes))]++;
    }
    const [size, opacity] = methods.length > 1000 ? [2, 0.3] : [4, 0.75];
    pen.fillStyle = this.#colour(colour);
    counts.forEach((count, pixel) => {
      if (!count) return;
      pen.globalAlpha = 1 - (1 - opacity) ** Math.sqrt(count);
      pen.fillRect((pixel % stride) - size / 2, Math.floor(pixel / stride) - size / 2, size, size);
    });
    pen.globalAlpha = 1;
  }
}

/**
 * The median size and time of the methods within each doubling of size.
 * @param {Method[]} methods
 */
function mediansOf(methods) {
  const groups = Map.groupBy(methods, (method) => Math.clz32(method.bytecode_bytes));
  const median = (/** @type {number[]} */ values) =>
    new Float64Array(values).sort()[values.length >> 1];
  return [...groups.values()]
    .filter((group) => group.length >= MIN_SAMPLE)
    .map((group) =>
      [group.map((it) => it.bytecode_bytes), group.map((it) => it.seconds)].map(median),
    )
    .sort(([a], [b]) => a - b);
}
