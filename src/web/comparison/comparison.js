/* The comparison's linked views, from the data of src/render/payload/comparison_payload.c. */

import { isFlameAddress } from "../flame/tree.js";
import { searchBox, selectionLine } from "../shell/selection.js";
import { FRAME_MODES } from "../shell/session.js";
import { Store } from "../shell/store.js";
import { element, part, parts, toolsOf } from "../widgets/dom.js";
import { changeText, sizeText } from "../widgets/format.js";
import { NO_SELECTION } from "../widgets/site_links.js";
import { DIMMED, px } from "../widgets/svg.js";
import { changesFlame, selectedChange } from "./changes_flame.js";

/**
 * @typedef {import("../model/payload.js").Payload} Payload
 * @typedef {import("../widgets/fixed_plot.js").FixedPlot} FixedPlot
 * @typedef {{ name: string, before: number, after: number }} LinkedSite
 */

/**
 * Draws what one site holds over time, from the axis up.
 * @param {FixedPlot} plot
 * @param {Float64Array} curve bytes by column; empty for no site
 * @param {number} topBytes at the top of the plot
 */
function drawSiteCurve(plot, curve, topBytes) {
  const bottom = plot.top + plot.height;
  // What is too little to see is given a pixel.
  const heightOf = (/** @type {number} */ bytes) =>
    bytes > 0 ? Math.max((bytes / topBytes) * plot.height, 1) : 0;
  const steps = Array.from(curve, (bytes) => `V${px(bottom - heightOf(bytes))}h1`).join("");
  const path = `<path class="sv-selection" opacity="0.8" d="M${plot.left} ${bottom}${steps}V${bottom}z"/>`;
  plot.fade(curve.length > 0 ? DIMMED : 1);
  plot.overlay.innerHTML = curve.length > 0 ? path : "";
}

/**
 * @param {Payload} payload
 * @param {import("../flame/flame.js").FlameState} state
 */
function selectionSummary(payload, state) {
  if (!state.site) return `${selectedChange(payload, state)} in matches`;
  /** @type {LinkedSite | undefined} */
  const site = payload.header.sites.find((/** @type {LinkedSite} */ s) => s.name === state.site);
  if (!site) return "No match";
  return `${sizeText(site.before)} → ${sizeText(site.after)} (${changeText(site.after - site.before)})`;
}

/**
 * @param {HTMLElement} panel
 * @param {Payload} payload
 * @param {URLSearchParams} linked
 * @param {Map<string, FixedPlot>} plots by the name of their section
 */
export function linkComparison(panel, payload, linked, plots) {
  const { header, columns } = payload;
  const defaults = { frames: String(header.frames), invert: false, root: "", ...NO_SELECTION };
  const store = new Store(defaults, linked, (key, value) => {
    if (key === "root") return isFlameAddress(value, header.labels.length);
    return key !== "frames" || FRAME_MODES.includes(`${value}`);
  });
  const search = searchBox(store, "Search function or file");
  for (const section of parts(panel, '[data-view="changes"]')) {
    toolsOf(section).append(search);
    changesFlame(section, payload, store);
  }
  const line = selectionLine(
    store,
    search,
    () => store.state.site,
    () => selectionSummary(payload, store.state),
  );
  const bar = element("div", { class: "sv-bar" }, line);
  part(panel, "section").before(bar);
  store.watch(["q", "site"], () => (bar.hidden = line.hidden));
  store.watch(["site"], () => {
    const site = header.sites.findIndex(
      (/** @type {LinkedSite} */ s) => s.name === store.state.site,
    );
    for (const [side, plot] of plots) {
      const start = site * plot.width;
      const curve = columns[`curve.${side}`].subarray(start, site < 0 ? start : start + plot.width);
      drawSiteCurve(plot, curve, header.topBytes);
    }
  });
  return { store, sites: header.sites.map((/** @type {LinkedSite} */ site) => site.name) };
}
