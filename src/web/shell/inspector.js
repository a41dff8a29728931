/* The card of a pinned block or failed request. It has a place of its own, and covers nothing. */

import { failureOf, siteOfBlock, stackLabels } from "../model/queries.js";
import { copyButton } from "../widgets/copy.js";
import { button, element, onWidthChange, part } from "../widgets/dom.js";
import { siteLink } from "../widgets/site_links.js";
import { cardFacts } from "./card_facts.js";

/** @typedef {import("../model/model.js").Model} Model */

/** With less room than this, the card goes between the sections rather than beside them. */
const NARROWEST_WITH_SIDE_CARD = 1000;

/**
 * @param {Model} model
 * @param {number} label
 */
function frameLine(model, label) {
  const { labels, files, fxNodes, sourceLines } = model.header;
  const text = [labels[label], sourceLines[label], fxNodes[label]].filter(Boolean).join("\n  ");
  const title = files[model.labels.file[label]];
  return element(model.labels.isUsers[label] ? "b" : "span", { title }, `${text}\n`);
}

/**
 * @param {string} title
 * @param {HTMLElement} text
 * @param {HTMLElement[]} controls
 */
function textBlock(title, text, ...controls) {
  const head = element("header", {}, element("h3", {}, title), ...controls, copyButton(text));
  return element("div", { class: "sv-stack" }, head, text);
}

/**
 * @param {Model} model
 * @param {string} title
 * @param {number} stack
 */
function stackView(model, title, stack) {
  const text = element("pre", { tabindex: "0" });
  let showsAll = true;
  const toggle = button("", () => {
    showsAll = !showsAll;
    const labels = stackLabels(model, stack, showsAll ? "all" : "user");
    text.replaceChildren(...labels.map((label) => frameLine(model, label)));
    toggle.textContent = showsAll ? "Your frames" : "All frames";
  });
  toggle.click();
  return textBlock(title, text, toggle);
}

/**
 * @param {Model} model
 * @param {number} block
 */
function stackViews(model, block) {
  const kind = model.blocks.kind[block];
  const freeStack = model.kinds.freeStack[kind];
  const { forwardFrames } = model.header.contexts[model.kinds.context[kind]];
  const title = failureOf(model, block) < 0 ? "Allocated by" : "Requested by";
  const views = [stackView(model, title, model.kinds.stack[kind])];
  if (freeStack >= 0) views.push(stackView(model, "Freed by", freeStack));
  if (forwardFrames) views.push(textBlock("Forward call", element("pre", {}, forwardFrames)));
  return views;
}

/** @param {import("./session.js").Session} session */
function cardContent({ model, store, state }) {
  const what = failureOf(model, state.pin) < 0 ? "Pinned block" : "Failed request";
  const unpin = button("×", () => store.set({ pin: -1 }), "Unpin");
  const facts = cardFacts(model, state.pin).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  const site = element("dd", {}, siteLink(siteOfBlock(model, state.pin), state.site));
  return [
    element("header", {}, element("h3", {}, what), unpin),
    element("dl", {}, ...facts, element("dt", {}, "Site"), site),
    ...stackViews(model, state.pin),
  ];
}

/**
 * @param {HTMLElement} work holds the views, and beside them the card
 * @param {import("./session.js").Session} session
 */
export function inspector(work, session) {
  const card = element("aside", { class: "sv-inspector", "aria-label": "Pinned allocation" });
  /** The section in which the reader was last at work, and what had the focus there. */
  let origin = part(work, "section");
  /** @type {HTMLElement | null} */
  let focused = null;
  work.addEventListener("focusin", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const section = target.closest("section");
    if (section?.parentElement === origin.parentElement) [origin, focused] = [section, target];
  });
  const place = () => {
    if (work.clientWidth < NARROWEST_WITH_SIDE_CARD) origin.after(card);
    else if (card.parentElement !== work) work.append(card);
  };
  onWidthChange(work, place);
  session.store.watch(["pin"], () => {
    const hadFocus = card.matches(":focus-within");
    card.hidden = session.state.pin < 0;
    card.replaceChildren(...(card.hidden ? [] : cardContent(session)));
    if (hadFocus) focused?.focus({ preventScroll: true });
    if (card.hidden) return;
    place();
    // Between the sections, it may lie below the window's edge.
    if (focused && card.parentElement !== work)
      part(card, "dl").scrollIntoView({ block: "nearest" });
  });
}
