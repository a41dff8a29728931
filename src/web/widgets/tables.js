/* Sorting for any table, and the cells of those that the script fills. */

import { button, element, part, parts } from "./dom.js";
import { exactText, sizeText } from "./format.js";
import { siteLink } from "./site_links.js";

/**
 * @param {string} text
 * @param {number} [value] what it sorts by
 */
export function numberCell(text, value) {
  const cell = element("td", { class: "sv-number" }, text);
  if (value !== undefined) cell.dataset.value = `${value}`;
  return cell;
}

/** @param {number | null} bytes */
export function bytesCell(bytes) {
  const cell = numberCell(sizeText(bytes), bytes ?? undefined);
  if (bytes !== null) cell.title = exactText(bytes);
  return cell;
}

/**
 * @param {import("../shell/session.js").Session} session
 * @param {number} label the site's
 */
export function siteCell({ model, state }, label) {
  const site = model.header.labels[label];
  const line = model.header.sourceLines[label];
  const source = line ? element("code", { class: "sv-source" }, line) : null;
  const title = line ? `${site}\n${line}` : site;
  const link = siteLink(site, state.site);
  // Where room is short, the function gives way first, then the file, and never the line's number.
  const [, file, rest] = site.match(/^(.*?)(:\d+:.*)$/s) ?? [];
  if (file) link.replaceChildren(element("span", { class: "sv-cut" }, file), rest);
  link.ariaLabel = site;
  return element("td", { title }, link, source);
}

/**
 * Orders the rows by the column that is marked as sorted, if any.
 * @param {HTMLElement} table
 */
export function applySort(table) {
  const heads = parts(table, "th");
  const column = heads.findIndex((head) => head.hasAttribute("aria-sort"));
  if (column < 0) return;
  const direction = heads[column].getAttribute("aria-sort") === "ascending" ? 1 : -1;
  const isNumeric = heads[column].classList.contains("sv-number");
  const collator = new Intl.Collator("en", { numeric: true });
  /** @type {(a: HTMLElement, b: HTMLElement) => number} */
  const compare = (a, b) =>
    isNumeric
      ? Number(a.dataset.value ?? 0) - Number(b.dataset.value ?? 0)
      : collator.compare(a.textContent ?? "", b.textContent ?? "");
  const cells = parts(table, `tbody tr:not(.sv-remainder) td:nth-child(${column + 1})`);
  cells.sort((a, b) => direction * compare(a, b));
  part(table, "tbody").prepend(...cells.map((cell) => cell.parentElement ?? ""));
}

/** @param {HTMLElement} table */
export function makeSortable(table) {
  const heads = parts(table, "th");
  for (const head of heads) {
    const sort = () => {
      const isNumeric = head.classList.contains("sv-number");
      const previous = head.getAttribute("aria-sort") ?? (isNumeric ? "ascending" : "descending");
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", previous === "ascending" ? "descending" : "ascending");
      applySort(table);
    };
    head.replaceChildren(button(head.textContent ?? "", sort));
  }
}

/**
 * @param {string[]} titles one that starts with ">" heads a column of figures
 */
export function emptyTable(titles) {
  const heads = titles.map((title) =>
    title.startsWith(">")
      ? element("th", { class: "sv-number" }, title.slice(1))
      : element("th", {}, title),
  );
  return element("table", {}, element("thead", {}, element("tr", {}, ...heads)), element("tbody"));
}
