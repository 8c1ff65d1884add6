// Lets a click on a frame of the flame graph spread that frame over the whole width.

/** In percent, what rounding may have added to a frame. */
const ROUNDING = 0.001;
/** In pixels, the width under which a frame has no room for a label. */
const LEAST_LABELLED = 24;

const flames = Array.from(document.querySelectorAll(".frame"), (element) => {
  const read = (/** @type {string} */ name) => parseFloat(element.getAttribute(name) ?? "");
  return { element, left: read("x"), width: read("width") };
});

/** @param {{ left: number, width: number }} chosen */
function zoomTo(chosen) {
  const scale = 100 / chosen.width;
  for (const { element, left, width } of flames) {
    const start = Math.max(left - chosen.left, 0);
    const shown = Math.max(Math.min(left + width - chosen.left, chosen.width) - start, 0);
    element.setAttribute("x", `${start * scale}%`);
    element.setAttribute("width", `${shown * scale}%`);
    element.classList.toggle("hidden", shown < ROUNDING);
    element.classList.toggle("narrow", (shown / chosen.width) * innerWidth < LEAST_LABELLED);
  }
}

for (const flame of flames) flame.element.addEventListener("click", () => zoomTo(flame));
zoomTo({ left: 0, width: 100 });
