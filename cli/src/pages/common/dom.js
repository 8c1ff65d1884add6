// Makes elements. Text enters a page only here, and never as markup.

import { restoreFocus } from "./focus.js";

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string} Child */

/**
 * Spells out the characters that cannot be seen, or that reorder those around them.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu, (character) => {
    return `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`;
  });
}

/**
 * Replaces all that an element holds. If the focus was there, it stays there.
 * @template {Element} T
 * @param {T} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const focused = parent.isConnected ? document.activeElement : null;
  parent.replaceChildren();
  for (const child of children) parent.append(typeof child === "string" ? visible(child) : child);
  if (focused && !focused.isConnected) restoreFocus(focused, parent);
  return parent;
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 */
function withAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, visible(String(value)));
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, children = []) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, children = []) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(withAttributes(node, attributes), children);
}

/**
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @param {() => void} action
 */
export function button(attributes, children, action) {
  const node = html("button", { type: "button", ...attributes }, children);
  node.addEventListener("click", action);
  return node;
}

/**
 * An element that the page's body has.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const node = document.getElementById(id);
  if (!(node instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return node;
}

/**
 * Makes a button of the body switch something on and off.
 * @param {string} id
 * @param {boolean} isOn
 * @param {(isOn: boolean) => void} apply It is called at once, too.
 */
export function toggle(id, isOn, apply) {
  const node = byId(id, HTMLButtonElement);
  const set = (/** @type {boolean} */ state) => {
    node.ariaPressed = String(state);
    apply(state);
  };
  node.addEventListener("click", () => set(node.ariaPressed !== "true"));
  set(isOn);
}

/** @returns {unknown} What the compiler has put in the page. */
export function pageData() {
  return JSON.parse(byId("data", HTMLScriptElement).text);
}
