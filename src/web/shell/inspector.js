/* The card of a pinned allocation. */

import { bindKeys, button, element } from "../widgets/dom.js";
import { countText, durationText, exactText, sizeText } from "../widgets/format.js";
import { addressText, bandsOf, siteOfBlock, stackLabels } from "../model/queries.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @param {Model} model
 * @param {number} block
 */
function lifetimeText(model, block) {
  const { event, time } = model.stops;
  const born = model.blocks.born[block];
  const freed = model.blocks.freed[block];
  const from = born === 0 ? "before the start" : `event ${countText(event[born])}`;
  if (freed === model.stopCount) return `from ${from}, not freed`;
  const isTimed = model.header.hasTimes && born > 0;
  const duration = isTimed ? ` (${durationText(time[freed] - time[born])})` : "";
  return `from ${from} to event ${countText(event[freed])}${duration}`;
}

/**
 * Its own metadata, and any that was attached to it later.
 * @param {Model} model
 * @param {number} block
 */
function metadataText(model, block) {
  const { contexts } = model.header;
  const texts = [contexts[model.kinds.context[model.blocks.kind[block]]].metadata];
  model.extras.block.forEach((owner, i) => {
    if (owner === block) texts.push(contexts[model.extras.context[i]].metadata);
  });
  return texts.filter(Boolean).join("; ");
}

/**
 * @param {Model} model
 * @param {number} block
 */
function blockFacts(model, block) {
  const { header, kinds, blocks } = model;
  const kind = blocks.kind[block];
  const context = header.contexts[kinds.context[kind]];
  const bandName = (/** @type {string} */ grouping) => {
    const { bands, ofKind } = bandsOf(model, grouping);
    return bands[ofKind[kind]].name;
  };
  const size = blocks.size[block];
  const rounding = kinds.rounding[kind];
  const hasAddress = header.hasAddresses && !kinds.isAmount[kind];
  const facts = {
    Size: `${sizeText(size)} (${exactText(size)})`,
    Requested: rounding > 0 ? exactText(size - rounding) : "",
    Address: hasAddress ? addressText(model, blocks.address[block]) : "not recorded",
    Stream: header.hasSegments ? `${context.stream}, ${bandName("pool")}` : "",
    Category: bandName("category") + (header.categoriesInferred ? " (inferred)" : ""),
    Lifetime: lifetimeText(model, block),
    Metadata: metadataText(model, block),
    Compiled: context.compileContext,
  };
  const rows = Object.entries(facts).filter(([, value]) => value);
  const cells = rows.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  return element("dl", {}, ...cells);
}

/**
 * @param {HTMLElement} node
 * @param {string} text
 */
async function copyText(node, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A sandboxed frame has no clipboard, but may still copy a selection.
    getSelection()?.selectAllChildren(node);
    document.execCommand("copy");
  }
}

/**
 * @param {Model} model
 * @param {number} label
 */
function frameLine(model, label) {
  const { labels, files, fxNodes } = model.header;
  const text = labels[label] + (fxNodes[label] ? `\n  ${fxNodes[label]}` : "");
  const title = files[model.labels.file[label]];
  return element(model.labels.isUsers[label] ? "b" : "span", { title }, `${text}\n`);
}

/**
 * @param {string} title
 * @param {HTMLElement} text
 * @param {HTMLElement[]} controls
 */
function textBlock(title, text, ...controls) {
  const copy = button("Copy", () => copyText(text, text.textContent ?? ""));
  const head = element("header", {}, element("h3", {}, title), ...controls, copy);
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
  const views = [stackView(model, "Allocated by", model.kinds.stack[kind])];
  if (freeStack >= 0) views.push(stackView(model, "Freed by", freeStack));
  if (forwardFrames) views.push(textBlock("Forward call", element("pre", {}, forwardFrames)));
  return views;
}

/** @param {import("./session.js").Session} session */
export function inspector(session) {
  const { model, store, state } = session;
  const card = element("aside", { class: "sv-inspector", "aria-label": "Pinned allocation" });
  const unpin = () => store.set({ pin: -1 });
  bindKeys(card, { Escape: unpin });
  store.watch(["pin"], () => {
    card.hidden = state.pin < 0;
    if (card.hidden) return;
    const title = element("h3", {}, siteOfBlock(model, state.pin));
    const head = element("header", {}, title, button("×", unpin, "Unpin"));
    card.replaceChildren(head, blockFacts(model, state.pin), ...stackViews(model, state.pin));
  });
  return card;
}
