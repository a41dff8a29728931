/* Links that select a site in all of a panel's views. C marks them in its own text and tables. */

import { element, parts } from "./dom.js";

/** @typedef {import("../shell/store.js").Store<any>} SiteStore its state has NO_SELECTION's keys */

/** One thing is selected at a time: a search's matches, a site or a module. */
export const NO_SELECTION = { q: "", site: "", module: "" };

/**
 * @param {HTMLElement} link
 * @param {string} selected
 */
function markSiteLink(link, selected) {
  const site = link.dataset.site ?? "";
  link.setAttribute("href", `#${new URLSearchParams({ site })}`);
  link.setAttribute("aria-current", `${site === selected}`);
  return link;
}

/**
 * @param {string} site
 * @param {string} selected
 */
export function siteLink(site, selected) {
  return markSiteLink(element("a", { "data-site": site }, site), selected);
}

/**
 * A second click on a link lets go of its site.
 * @param {HTMLElement} scope
 * @param {SiteStore} store
 * @param {(site: string) => boolean} canSelect a site that would select nothing stays plain text
 */
export function activateSiteLinks(scope, store, canSelect) {
  for (const link of parts(scope, "[data-site]")) {
    if (!canSelect(link.dataset.site ?? "")) link.replaceWith(...link.childNodes);
  }
  store.watch(["site"], () => {
    for (const link of parts(scope, "[data-site]")) markSiteLink(link, store.state.site);
  });
  scope.addEventListener("click", (event) => {
    const site = /** @type {HTMLElement} */ (event.target).dataset?.site;
    if (site === undefined) return;
    event.preventDefault();
    store.set({ ...NO_SELECTION, site: site === store.state.site ? "" : site });
  });
}

/**
 * Redraws a node. If a site's link in it had the focus, its successor gets it.
 * @param {HTMLElement} node
 * @param {() => void} redraw
 */
export function keepingFocus(node, redraw) {
  const focused = /** @type {HTMLElement | null} */ (node.querySelector("[data-site]:focus"));
  redraw();
  if (!focused) return;
  const successor = parts(node, "[data-site]").find((a) => a.dataset.site === focused.dataset.site);
  successor?.focus({ preventScroll: true });
}
