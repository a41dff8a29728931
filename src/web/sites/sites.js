/* The table of the sites that hold most at the cursor. */

import { SELECTION } from "../shell/session.js";
import { button, element, part, toolsOf } from "../widgets/dom.js";
import { counted, countText, percentText, sizeText } from "../widgets/format.js";
import { MERGED_NAME, stopName } from "../model/queries.js";
import { applySort, bytesCell, emptyTable, makeSortable, numberCell } from "../widgets/tables.js";
import { siteCell } from "../widgets/tables.js";
import { keepingFocus } from "../widgets/site_links.js";

/**
 * @typedef {{ name: string, label?: number, bytes: number, count: number, matched: number,
 *   kinds: number[] }} SiteRow
 */

const FEW_SITES = 15;
const MANY_SITES = 500;
const MOST_OPERATORS = 3;

/**
 * @param {import("../shell/session.js").Session} session
 * @returns {SiteRow[]}
 */
function siteRows({ model, holdings }) {
  /** @type {Map<number, SiteRow>} */
  const rows = new Map();
  for (const kind of holdings.kinds) {
    const site = model.kinds.site[kind];
    const row = rows.get(site) ?? {
      name: model.header.labels[site],
      label: site,
      bytes: 0,
      count: 0,
      matched: 0,
      kinds: [],
    };
    row.kinds.push(kind);
    row.bytes += holdings.bytes[kind];
    row.count += holdings.counts[kind];
    row.matched += holdings.matched[kind];
    rows.set(site, row);
  }
  const merged = { name: MERGED_NAME, bytes: holdings.merged, count: NaN, matched: 0, kinds: [] };
  return [...rows.values(), ...(merged.bytes > 0 ? [merged] : [])].sort(
    (a, b) => b.bytes - a.bytes,
  );
}

/**
 * "9 × 384 MiB" where the blocks have one size.
 * @param {import("../model/model.js").Model} model
 * @param {SiteRow} row
 */
function blocksText(model, { bytes, count, kinds }) {
  if (Number.isNaN(count)) return "";
  const size = bytes / count;
  const isUniform = kinds.length > 0 && kinds.every((kind) => model.kinds.size[kind] === size);
  return countText(count) + (count > 1 && isUniform ? ` × ${sizeText(size)}` : "");
}

/**
 * Stacks with only Python frames name no operators, and the user's own code is in no package.
 * @param {import("../model/model.js").Model} model
 */
function knowsMakers({ header, kinds, stacks }) {
  const hasMaker = (/** @type {number} */ stack, /** @type {number} */ kind) =>
    stacks.operator[stack] >= 0 || kinds.site[kind] in header.packages;
  return kinds.stack.some(hasMaker);
}

/**
 * The row's main operators, its package and the user's line that leads there.
 * @param {import("../shell/session.js").Session} session
 * @param {SiteRow} row
 */
function makerText({ model, holdings }, { label, bytes, kinds }) {
  /** @type {Map<number, number>} */
  const shares = new Map();
  for (const kind of kinds) {
    const stack = model.kinds.stack[kind];
    shares.set(stack, (shares.get(stack) ?? 0) + holdings.bytes[kind]);
  }
  const largest = [...shares].sort((a, b) => b[1] - a[1]);
  const { labels, packages } = model.header;
  const operators = largest
    .filter(([stack, share]) => share >= bytes / 100 && model.stacks.operator[stack] >= 0)
    .map(([stack]) => labels[model.stacks.operator[stack]]);
  const main = [...new Set(operators)].slice(0, MOST_OPERATORS).join(", ");
  const text = [main, packages[label ?? -1]].filter(Boolean).join(" in ");
  const caller = largest.map(([stack]) => model.stacks.caller[stack]).find((found) => found >= 0);
  return caller === undefined ? text : `${text}, from ${labels[caller]}`;
}

/**
 * @param {import("../shell/session.js").Session} session
 * @param {SiteRow} row
 * @param {boolean} hasMakers
 */
function siteRowElement(session, row, hasMakers) {
  const total = session.model.totals.allocated[session.stop];
  const { name, label, bytes, count, matched } = row;
  const share = numberCell(percentText(bytes, total), bytes);
  share.style.setProperty("--sv-share", `${(100 * bytes) / total}%`);
  const blocks = numberCell(blocksText(session.model, row), count || 0);
  const site = label === undefined ? element("td", {}, name) : siteCell(session, label);
  const maker = makerText(session, row);
  const cells = [bytesCell(bytes), share, blocks, site];
  if (hasMakers) cells.push(element("td", { title: maker }, maker));
  return element("tr", matched > 0 ? { class: "sv-match" } : {}, ...cells);
}

/** @param {SiteRow[]} rows */
function remainderOf(rows) {
  const sum = (/** @type {"bytes" | "count" | "matched"} */ key) =>
    rows.reduce((total, row) => total + row[key], 0);
  const name = counted(rows.length, "other site");
  return { name, bytes: sum("bytes"), count: sum("count"), matched: sum("matched"), kinds: [] };
}

/**
 * @param {HTMLElement} section
 * @param {import("../shell/session.js").Session} session
 */
export function sitesView(section, session) {
  const hasMakers = knowsMakers(session.model);
  const makers = hasMakers ? ["Made by"] : [];
  const table = emptyTable([">Size", ">Share", ">Blocks", "Site", ...makers]);
  makeSortable(table);
  const holder = element("div", { class: "sv-scroll sv-sites" }, table);
  part(section, ".sv-body").replaceChildren(holder);
  // Room for as many rows as any moment may need, so that what is below stays in place.
  const siteCount = new Set(session.model.kinds.site).size;
  holder.style.setProperty("--sv-rows", `${Math.min(siteCount, FEW_SITES + 1) + 1}`);
  let limit = FEW_SITES;
  const more = button("", () => {
    limit = limit === FEW_SITES ? MANY_SITES : FEW_SITES;
    draw();
  });
  toolsOf(section).append(more);

  function draw() {
    const rows = siteRows(session);
    const elements = rows.slice(0, limit).map((row) => siteRowElement(session, row, hasMakers));
    if (rows.length > limit) {
      elements.push(siteRowElement(session, remainderOf(rows.slice(limit)), hasMakers));
      elements[limit].classList.add("sv-remainder");
    }
    if (rows.length === 0) {
      const why = `Nothing is allocated at ${stopName(session.model, session.stop)}.`;
      elements.push(element("tr", { class: "sv-remainder" }, element("td", { colspan: "5" }, why)));
    }
    keepingFocus(table, () => {
      part(table, "tbody").replaceChildren(...elements);
      applySort(table);
    });
    more.hidden = siteCount <= FEW_SITES;
    more.disabled = rows.length <= FEW_SITES;
    more.textContent = limit === FEW_SITES ? "Show more" : "Show fewer";
  }

  session.store.watch(["at", ...SELECTION], draw);
}
