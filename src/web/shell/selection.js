/* The controls for what is highlighted, which is a search's matches, one site, or what a change
   takes away. */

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
    store.set({ q: "", site: "", ...(store.state.change ? { change: "" } : {}) });
    search.focus({ preventScroll: true });
  });
  const line = element("div", { class: "sv-selected" }, name, total, clear);
  store.watch(null, () => {
    const { site, q, change = "" } = store.state;
    const selected = site || q.trim() || change;
    line.hidden = !selected;
    line.dataset.selected = selected;
    name.hidden = !site && q.trim() !== "";
    name.textContent = name.hidden ? "" : selected;
    total.textContent = line.hidden ? "" : summary();
  });
  return line;
}
