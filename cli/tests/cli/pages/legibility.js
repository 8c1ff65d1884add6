// Finds the text that a reader cannot read. It is evaluated in a page, as an expression.

({
  /** The text that is shown, with the element that holds it. */
  texts() {
    const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) {
      const [text, holder] = [walker.currentNode.data.trim(), walker.currentNode.parentElement];
      if (text && holder.checkVisibility()) texts.push([text, holder]);
    }
    for (const input of document.querySelectorAll("input:placeholder-shown")) {
      texts.push([input.placeholder, input, "::placeholder"]);
    }
    return texts;
  },

  /** The pairs of colours that fall short of WCAG's contrast for small text. */
  faint() {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const paint = (colour, opacity = 1) => {
      Object.assign(pen, { fillStyle: colour, globalAlpha: Number(opacity) }).fillRect(0, 0, 1, 1);
      const [red, green, blue] = Array.from(pen.getImageData(0, 0, 1, 1).data, (byte) =>
        byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
      );
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const looks = new Map();
    for (const [text, holder, pseudo] of this.texts()) {
      const style = getComputedStyle(holder, pseudo);
      const isDrawn = holder instanceof SVGElement;
      const box = isDrawn && holder.parentElement.querySelector(":scope > rect");
      const grounds = box ? [getComputedStyle(box).fill] : [];
      let opacity = 1;
      for (let node = holder; node; node = node.parentElement) {
        grounds.unshift(getComputedStyle(node).backgroundColor);
        opacity *= getComputedStyle(node).opacity;
      }
      looks.set(JSON.stringify([grounds, isDrawn ? style.fill : style.color, opacity]), text);
    }
    return [...looks].flatMap(([look, text]) => {
      const [grounds, ink, opacity] = JSON.parse(look);
      const lights = [grounds.map((colour) => paint(colour)).at(-1), paint(ink, opacity)];
      const ratio = Math.max(...lights) / Math.min(...lights);
      return ratio < 4.5 ? [`${text} in ${ink}: ${ratio.toFixed(2)}`] : [];
    });
  },

  /** The texts that reach past the side of what holds them. A tile's name is also in a caption. */
  clipped() {
    const isClipped = ([text, holder]) => {
      const range = document.createRange();
      range.selectNodeContents(holder);
      const box = range.getBoundingClientRect();
      // The space at which a line wraps may hang over its end.
      const [left, right] = [box.left, box.right - (box.height > 20 && text.includes(" ") ? 8 : 0)];
      for (let node = holder; node; node = node.parentElement) {
        if (getComputedStyle(node).overflowX === "visible") continue;
        const edge = node.getBoundingClientRect().left + node.clientLeft;
        if (left < edge - 1 || right > edge + node.clientWidth + 1) return true;
      }
      return right > innerWidth;
    };
    const isExempt = ([, holder]) => holder.closest(".tile, option, input");
    return this.texts()
      .filter((it) => !isExempt(it) && isClipped(it))
      .map(([text]) => text);
  },
});
