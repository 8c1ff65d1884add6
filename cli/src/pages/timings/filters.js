// Which methods the address chooses.

import { visible } from "../common/dom.js";
import { abridged, nameParts } from "../common/format.js";
/** @import { Changes } from "../common/address.js" */
/** @import { Method, Report } from "./model.js" */
/** @import { Branch } from "./tree.js" */

/**
 * @typedef {object} Filter
 * @property {(method: Method) => boolean} admits
 * @property {Changes} lift What takes it out of the address.
 * @property {string} [label] What its button says, if it is to have one that lifts it.
 */

/** @type {Record<string, (value: string, report: Report) => Omit<Filter, "lift">>} By their keys. */
const FILTERS = {
  search: (query) => ({ admits: matcher(query) }),
  stage: (name) => ({ label: `Worst stage: ${name}`, admits: (it) => it.worst_stage === name }),
  tier: (name) => ({ label: `Tier: ${name}`, admits: (it) => it.tier === name }),
  input: (index, { by_input }) => ({
    label: by_input[Number(index)]?.name ?? index,
    admits: (it) => it.input === Number(index),
  }),
};

/**
 * @param {URLSearchParams} keys
 * @param {Report} report
 * @param {Branch} top What the treemap shows.
 * @returns {Filter[]}
 */
export function filtersOf(keys, report, top) {
  const filters = Object.entries(FILTERS).flatMap(([key, make]) => {
    const value = keys.get(key);
    return value === null ? [] : [{ ...make(value, report), lift: { [key]: undefined } }];
  });
  if (!top.parent) return filters;
  const within = new Set(top.methods);
  const lift = { in: undefined, ranks: undefined };
  return [{ label: top.name, admits: (method) => within.has(method), lift }, ...filters];
}

/** @type {Map<Method, string>} */
const searchTexts = new Map();
/** @type {Map<string, string>} Far fewer than there are methods, and slow to find. */
const parameterLists = new Map();

/**
 * Admits the methods whose names hold each word, in full or as the table shows them, in any letter
 * case. A `*` parts words too, and a space after a comma does not.
 * @param {string} query
 */
function matcher(query) {
  const words = folded(query).split(/[\s*]+/);
  return (/** @type {Method} */ method) => {
    const text = searchTexts.get(method) ?? searchText(method);
    return words.every((word) => text.includes(word));
  };
}

/** @param {Method} method */
function searchText(method) {
  const [holder, simple, type] = nameParts(method.name);
  const parameters = parameterLists.get(type) ?? abridged(type);
  parameterLists.set(type, parameters);
  const text = folded(`${method.name} ${visible(holder + simple + parameters)}`);
  searchTexts.set(method, text);
  return text;
}

/** @param {string} text */
function folded(text) {
  return text.toLowerCase().replace(/,\s+/g, ",");
}
