/* A request that failed, to scale beside the largest free block and the blocks around that, as
   src/render/picture/failed_request.c draws it. */

import { bandsOf, blockOfStop, failureOf, siteOfBlock } from "../model/queries.js";
import { sizeText } from "../widgets/format.js";
import { BOLD, FAINT, FREE_OPACITY, LINE_HEIGHT, OOM_COLOR } from "../widgets/svg.js";
import { fitName, svgRect, svgText } from "../widgets/svg.js";

/**
 * @typedef {import("./layout.js").SegmentLayout} SegmentLayout
 * @typedef {import("./layout.js").Hole} Hole
 * @typedef {import("../shell/session.js").Session} Session
 */

export const HOLE_FRAME =
  'fill="none" stroke="currentColor" stroke-width="1.5" stroke-dasharray="4 2"';
const BAR_HEIGHT = 22;
/** The share of the width on each side that is left for the blocks around the hole. */
const SURROUNDINGS = 0.12;

/**
 * Why the hole is of no use: most often, the site that holds the most of its segment.
 * @param {SegmentLayout} layout
 * @param {Hole} hole
 * @param {number} request its size
 */
function holeRemark(layout, { span, size }, request) {
  const { model } = layout;
  const lane = model.header.lanes[model.spans.lane[span]];
  if (size >= request) return `not open to this request (${lane})`;
  /** @type {Map<string, number>} */
  const held = new Map();
  for (const block of layout.active.subarray(layout.first[span], layout.end[span])) {
    const site = siteOfBlock(model, block);
    held.set(site, (held.get(site) ?? 0) + model.blocks.size[block]);
  }
  const [[site, bytes] = ["", 0]] = [...held].sort((a, b) => b[1] - a[1]);
  return site
    ? `its segment is pinned by ${sizeText(bytes)} from ${site}`
    : `a whole segment (${lane})`;
}

export class FailedRequest {
  /**
   * @param {Session} session its cursor must be at an OOM
   * @param {SegmentLayout} layout
   * @param {number} width
   */
  constructor(session, layout, width) {
    this.session = session;
    this.layout = layout;
    this.width = width;
    this.request = blockOfStop(session.model, session.stop);
    this.size = session.model.blocks.size[this.request];
    this.hole = layout.largestHole();
    this.left = Math.round(width * SURROUNDINGS);
    this.scale = (width - 2 * this.left) / Math.max(this.size, this.hole?.size ?? 0, 1);
  }

  /** @param {Session} session */
  static isAtCursor({ model, stop }) {
    return failureOf(model, blockOfStop(model, stop)) >= 0;
  }

  /**
   * Where there is no room beside it, the remark goes under the label.
   * @param {number} top
   * @param {string} label
   * @param {string} remark
   * @param {string} [look]
   */
  drawLabel(top, label, remark, look = "") {
    const isNarrow = this.width < 760;
    const [x, y] = isNarrow ? [0, top + 13 + LINE_HEIGHT] : [this.left + 230, top + 13];
    const markup =
      svgText(isNarrow ? 0 : this.left, top + 13, label, `${BOLD} font-size="13" ${look}`) +
      svgText(x, y, fitName(remark, this.width - x), FAINT);
    return { markup, bottom: y + 6 };
  }

  /**
   * @param {Hole} hole
   * @param {number} top
   */
  drawSegment({ span, offset, size }, top) {
    const { layout, scale, width } = this;
    const { model, state } = this.session;
    const { bands, ofKind } = bandsOf(model, state.by);
    /** @type {(from: number, bytes: number, look: string) => string} */
    const bar = (from, bytes, look) => {
      const start = this.left + (from - offset) * scale;
      // A block too small to see may be the very one that pins the segment.
      const [left, right] = [
        Math.max(start, 0),
        Math.min(start + Math.max(bytes * scale, 1), width),
      ];
      return right > left ? svgRect(left, top, right - left, BAR_HEIGHT, look) : "";
    };
    const free = `fill="${model.header.colors.free}" opacity="${FREE_OPACITY}"`;
    let markup = bar(0, model.spans.size[span], free);
    for (let i = layout.first[span]; i < layout.end[span]; i++) {
      const block = layout.active[i];
      const { color } = bands[ofKind[model.blocks.kind[block]]];
      markup += bar(layout.offsets[i], model.blocks.size[block], `fill="${color}"`);
    }
    return markup + bar(offset, size, HOLE_FRAME);
  }

  draw() {
    const { hole, size } = this;
    const red = `fill="${OOM_COLOR}"`;
    const site = siteOfBlock(this.session.model, this.request);
    const above = this.drawLabel(0, `Failed request: ${sizeText(size)}`, site, red);
    const request = svgRect(
      this.left,
      above.bottom,
      Math.max(size * this.scale, 1),
      BAR_HEIGHT,
      red,
    );
    const top = above.bottom + BAR_HEIGHT + 4;
    const below = hole
      ? this.drawLabel(
          top + BAR_HEIGHT + 4,
          `Largest free block: ${sizeText(hole.size)}`,
          holeRemark(this.layout, hole, size),
        )
      : this.drawLabel(top, "No block is free", "");
    const segment = hole ? this.drawSegment(hole, top) : "";
    const markup = above.markup + request + segment + below.markup;
    return { markup: `<g class="sv-failed-request">${markup}</g>`, height: below.bottom + 8 };
  }
}
