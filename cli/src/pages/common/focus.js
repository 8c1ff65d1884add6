// Keeps the keyboard's way through a page short, and its place through a redraw.

/** @typedef {HTMLElement | SVGElement} Focusable */

/**
 * The item that a key leads to in a list, if it is a key for that.
 * @param {KeyboardEvent} event
 * @param {number} index The current item, or -1.
 * @param {number} count
 * @param {number} pageSize
 */
export function stepByKey({ key, altKey, ctrlKey, metaKey }, index, count, pageSize = 10) {
  /** @type {Record<string, number | undefined>} */
  const steps = {
    ArrowDown: 1,
    ArrowRight: 1,
    ArrowUp: -1,
    ArrowLeft: -1,
    PageDown: pageSize,
    PageUp: -pageSize,
    End: count,
    Home: -count,
  };
  const step = steps[key];
  if (!step || !count || altKey || ctrlKey || metaKey) return undefined;
  return Math.max(0, Math.min(index + step, count - 1));
}

/**
 * Makes many controls one stop for Tab, with the arrow keys to move among them.
 * @param {Focusable[]} nodes
 */
export function shareTabStop(nodes) {
  let stop = nodes[0];
  nodes.forEach((node, index) => {
    node.tabIndex = index ? -1 : 0;
    node.addEventListener("focus", () => {
      stop.tabIndex = -1;
      (stop = node).tabIndex = 0;
    });
    node.addEventListener("keydown", (event) => {
      const next = stepByKey(/** @type {KeyboardEvent} */ (event), index, nodes.length);
      if (next === undefined) return;
      event.preventDefault();
      nodes[next].focus();
    });
  });
}

/**
 * Gives the focus to what has taken the place of a control: its namesake, or else the first
 * control beside it, or else the element that held it.
 * @param {Element} lost
 * @param {Element} parent
 */
export function restoreFocus(lost, parent) {
  const nameOf = (/** @type {Element} */ node) =>
    `${node.tagName} ${node.ariaLabel ?? node.textContent}`;
  const controls = /** @type {Focusable[]} */ (
    [...parent.querySelectorAll("button, [tabindex]")].filter((node) => node.checkVisibility())
  );
  const heir =
    controls.find((node) => nameOf(node) === nameOf(lost)) ??
    controls.find((node) => node.tabIndex === 0) ??
    /** @type {Focusable} */ (parent);
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}
