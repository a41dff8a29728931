/* The controls for what is highlighted, which is either a search's matches or one site. */

import { button, element } from "../widgets/dom.js";

/** @typedef {import("../widgets/site_links.js").SiteStore} SiteStore */

/**
 * @param {SiteStore} store
 * @param {string} hint
 */
export function searchBox(store, hint) {
  const input = element("input", { type: "search", placeholder: hint, "aria-label": hint });
  input.addEventListener("input", () => store.set({ q: input.value, site: "" }));
  store.watch(["q"], () => {
    if (input.value !== store.state.q) input.value = store.state.q;
  });
  return input;
}

/**
 * A line that names the selection and totals it, while there is one.
 * @param {SiteStore} store
 * @param {HTMLElement} search takes the focus when the line goes
 * @param {() => string} summary
 */
export function selectionLine(store, search, summary) {
  const name = element("b");
  const total = element("output", { class: "sv-matches" });
  const clear = button("Clear", () => {
    store.set({ q: "", site: "" });
    search.focus({ preventScroll: true });
  });
  const line = element("div", { class: "sv-selected" }, name, total, clear);
  store.watch(null, () => {
    const { site, q } = store.state;
    line.hidden = !site && !q.trim();
    line.dataset.selected = site || q.trim();
    name.hidden = !site;
    name.textContent = site;
    total.textContent = line.hidden ? "" : summary();
  });
  return line;
}
