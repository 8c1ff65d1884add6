// Numbers and names, as both pages spell them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} number */
export function formatCount(number) {
  return WHOLE.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function plural(number, noun) {
  const ending = noun.endsWith("s") ? "es" : "s";
  return `${formatCount(number)} ${noun}${number === 1 ? "" : ending}`;
}

/**
 * @param {number} number In the first of the units, each of which is `step` times the one before.
 * @param {number} step
 * @param {string[]} units
 */
function scaled(number, step, units) {
  const power = Math.floor(Math.log(Math.max(number, 1)) / Math.log(step) + 1e-9);
  const unit = Math.min(power, units.length - 1);
  return `${ROUNDED.format(number / step ** unit)} ${units[unit]}`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  return bytes < 1024 ? `${formatCount(bytes)} B` : scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);
}

/** @param {number} seconds */
export function formatTime(seconds) {
  return scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} number A count that is too large for its last digits to matter. */
export function formatRoughly(number) {
  return scaled(number, 1000, ["", "k", "M", "G", "T"]).trimEnd();
}

/** @param {number} share Of 1. */
export function formatShare(share) {
  return `${(100 * (share || 0)).toFixed(1)}%`;
}

/**
 * Takes `java.lang.String.length()I` apart into `java.lang.String.`, `length` and `()I`.
 * @param {string} method
 * @returns {[string, string, string]}
 */
export function nameParts(method) {
  const start = method.lastIndexOf(".") + 1;
  const open = method.indexOf("(", start);
  const end = open < 0 ? method.length : open;
  return [method.slice(0, start), method.slice(start, end), method.slice(end)];
}

/** @type {Record<string, string | undefined>} */
const PRIMITIVES = {
  Z: "boolean",
  B: "byte",
  C: "char",
  S: "short",
  I: "int",
  J: "long",
  F: "float",
  D: "double",
};
const TYPE = String.raw`\[*(?:[ZBCSIJFDV]|L[^;\s(:]+;)`;
const FIELD_TYPE = new RegExp(`:${TYPE}(?=$|[\\s>])`, "g");
const METHOD_TYPE = new RegExp(`\\(((?:${TYPE})*)\\)${TYPE}`, "g");
const PACKAGE = /(?<=^|[\s<=])(?:[a-z][a-z\d_]*\.)+(?=[A-Z])/g;

/** @param {string} descriptor */
function simpleType(descriptor) {
  const element = descriptor.replace(/^\[+/, "");
  const name = PRIMITIVES[element] ?? element.slice(Math.max(element.lastIndexOf("/") + 1, 1), -1);
  return name + "[]".repeat(descriptor.length - element.length);
}

/**
 * Shortens the symbols in a text: `java.util.List.addAll(ILjava/util/Collection;)Z` becomes
 * `List.addAll(int, Collection)`, and a field loses its type. A string stays as it is.
 * @param {string} text
 */
export function abridged(text) {
  if (text.includes('"')) return text;
  const parameters = (/** @type {string} */ _, /** @type {string} */ types) => {
    return `(${types.match(new RegExp(TYPE, "g"))?.map(simpleType).join(", ") ?? ""})`;
  };
  return text.replace(METHOD_TYPE, parameters).replace(FIELD_TYPE, "").replace(PACKAGE, "");
}
