/* Lets the rows, bars and sites of the overview of ranks open their rank. */

import { element, part, parts } from "../widgets/dom.js";

/**
 * @param {HTMLElement} overview
 * @param {HTMLElement[]} panels
 * @param {(panel: number, site?: string) => void} open
 */
export function linkOverview(overview, panels, open) {
  const panelOfMember = new Map(panels.map((panel, i) => [panel.dataset.member, i]));
  for (const node of parts(overview, "[data-member]")) {
    const panel = panelOfMember.get(node.dataset.member);
    if (panel === undefined) continue;
    node.dataset.panel = `${panel}`;
    if (node.matches("tr")) {
      const name = part(node, "td");
      name.replaceChildren(element("a", { href: `#panel=${panel}` }, name.textContent));
    }
    for (const link of parts(node, "[data-site]")) {
      const linked = new URLSearchParams({ site: link.dataset.site ?? "", panel: `${panel}` });
      link.setAttribute("href", `#${linked}`);
    }
  }
  overview.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const panel = target.closest("[data-panel]")?.getAttribute("data-panel");
    if (!panel || (target.closest("p") && !target.dataset.site)) return;
    event.preventDefault();
    open(Number(panel), target.dataset.site);
  });
}

/**
 * @param {HTMLElement} overview
 * @param {number} shown the panel
 */
export function markShownRank(overview, shown) {
  for (const node of parts(overview, "[data-panel]:not(p)")) {
    node.classList.toggle("sv-current", node.dataset.panel === `${shown}`);
  }
}
