// Tables of figures.

import { byId, fill, html } from "../common/dom.js";
import { shareTabStop } from "../common/focus.js";
import { formatShare } from "../common/format.js";
/** @import { Child } from "../common/dom.js" */

/**
 * @template T
 * @typedef {object} Heading
 * @property {string} title
 * @property {string} [hint]
 * @property {(item: T, index: number) => Child | undefined} show A column of nothing is left out.
 */

/**
 * Fills a table, and hides its card if it has no rows.
 * @template T
 * @param {string} id
 * @param {Heading<T>[]} headings The first names a row.
 * @param {T[]} items
 * @param {(item: T) => string | undefined} footnote A line of text under an item's row.
 */
export function fillTable(id, headings, items, footnote = () => undefined) {
  const columns = headings
    .map((heading) => ({ ...heading, contents: items.map(heading.show) }))
    .filter(({ contents }) => contents.some(Boolean));
  const head = columns.map(({ title, hint }) => html("th", { scope: "col", title: hint }, [title]));
  const rows = items.flatMap((item, index) => {
    const [name, ...figures] = columns.map(({ contents }) => contents[index] ?? "");
    const row = html("tr", {}, [html("th", { scope: "row" }, [name]), ...figures.map(cell)]);
    const text = footnote(item);
    if (!text) return [row];
    const note = html("td", { colspan: columns.length }, [html("p", { class: "muted" }, [text])]);
    return [row, html("tr", { class: "footnote" }, [note])];
  });
  const table = byId(id, HTMLTableElement);
  fill(table, [html("thead", {}, [html("tr", {}, head)]), html("tbody", {}, rows)]);
  shareTabStop([...table.querySelectorAll("button")]);
  byId(`${id}-card`, HTMLElement).hidden = !items.length;
}

/** @param {Child} content */
export function cell(content) {
  return html("td", {}, [content]);
}

/**
 * @param {number} share Of the room that it has.
 * @param {string} kind
 */
export function meter(share, kind = "") {
  return html("span", {
    class: `meter ${kind}`,
    style: `width: ${formatShare(Math.min(share, 1))}`,
  });
}
