/* The controls for what is highlighted, which is a search's matches, a site, a module, or what a
   change takes away. */

import { button, element } from "../widgets/dom.js";
import { NO_SELECTION } from "../widgets/site_links.js";

/** @typedef {import("../widgets/site_links.js").SiteStore} SiteStore */

/**
 * @param {SiteStore} store
 * @param {string} hint
 */
export function searchBox(store, hint) {
  const input = element("input", { type: "search", placeholder: hint, "aria-label": hint });
  input.addEventListener("input", () => store.set({ ...NO_SELECTION, q: input.value }));
  store.watch(["q"], () => {
    if (input.value !== store.state.q) input.value = store.state.q;
  });
  return input;
}

/**
 * A line that names the selection and totals it, while there is one.
 * @param {SiteStore} store
 * @param {HTMLElement} search takes the focus when the line goes
 * @param {() => string} nameOf what is selected, if that is no search
 * @param {() => string} summary
 */
export function selectionLine(store, search, nameOf, summary) {
  const name = element("b");
  const total = element("output", { class: "sv-matches" });
  const clear = button("Clear", () => {
    store.set({ ...NO_SELECTION, ...(store.state.change ? { change: "" } : {}) });
    search.focus({ preventScroll: true });
  });
  const line = element("div", { class: "sv-selected" }, name, total, clear);
  store.watch(null, () => {
    const query = store.state.q.trim();
    const selected = query || nameOf();
    line.hidden = !selected;
    line.dataset.selected = selected;
    name.hidden = query !== "";
    name.textContent = name.hidden ? "" : selected;
    total.textContent = line.hidden ? "" : summary();
  });
  return line;
}
