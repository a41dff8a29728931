/* Keeps a panel's sections in place while the cursor moves. What they draw changes in height, so they
   are let grow but not shrink, and the page scrolls to make up for growth above the one in use. */

import { onWidthChange, parts } from "../widgets/dom.js";

/**
 * @param {HTMLElement} views holds the sections
 * @param {import("./session.js").Session} session
 */
export function keepSteady(views, session) {
  const sections = parts(views, ":scope > section");
  const release = () => sections.forEach((section) => (section.style.minHeight = ""));
  onWidthChange(views, release);
  views.addEventListener("change", release);
  views.addEventListener("click", (event) => {
    if (/** @type {Element} */ (event.target).closest(".sv-tools")) release();
  });
  session.aroundMoves = (move) => {
    const boxes = sections.map((section) => section.getBoundingClientRect());
    sections.forEach((section, i) => (section.style.minHeight = `${boxes[i].height}px`));
    const isInUse = (/** @type {HTMLElement} */ section, /** @type {number} */ i) =>
      section.matches(":focus-within") && boxes[i].bottom > 0 && boxes[i].top < innerHeight;
    const used = sections.findIndex(isInUse);
    move();
    // A fragment leaves scrolling to its host.
    if (used >= 0 && views.closest(".sv-page")) {
      scrollBy(0, sections[used].getBoundingClientRect().top - boxes[used].top);
    }
  };
}
