/* Draws the segments at the cursor, laid out as src/render/picture/segments_picture.c does. */

import { bandsOf, roundingOf } from "../model/queries.js";
import { part } from "../widgets/dom.js";
import { counted, sizeText } from "../widgets/format.js";
import { Patches } from "../widgets/patches.js";
import { ALIGN_END, BOLD, DIMMED, FAINT, FREE_OPACITY } from "../widgets/svg.js";
import { fitText, legendRows, svgPicture, svgRect, svgText, textWidth } from "../widgets/svg.js";
import { FailedRequest, HOLE_FRAME } from "./failed_request.js";
import { SegmentLayout } from "./layout.js";

/** @typedef {import("./layout.js").Lane} Lane */

const NARROWEST_SEGMENT = 4;
const SEGMENT_GAP = 3;
/** The paints. Pending blocks and then each band have two, of which the second is dimmed. */
const PAINT = { empty: 0, rounding: 1, pending: 2, firstBand: 4 };

export class SegmentMap {
  /** @param {import("../shell/session.js").Session} session */
  constructor(session) {
    this.session = session;
    this.model = session.model;
    this.layout = new SegmentLayout(this.model);
    this.patches = new Patches();
    this.bands = bandsOf(this.model, session.state.by);
    const bySpan = () => new Int32Array(this.model.spans.size.length);
    /** Where each segment is drawn. */
    this.boxes = { x: bySpan(), y: bySpan(), width: bySpan(), height: bySpan() };
    this.width = 0;
    this.height = 0;
    this.labels = "";
  }

  /** Whether what no block covers is known to be free. */
  get isComplete() {
    return this.layout.missing.blocks === 0;
  }

  emptyPaint() {
    const { free } = this.model.header.colors;
    return { color: free, opacity: this.isComplete ? FREE_OPACITY : 0.55 };
  }

  paints() {
    const { rounding, pending } = this.model.header.colors;
    const colors = [pending, ...this.bands.bands.map(({ color }) => color)];
    const pairs = colors.flatMap((color) => [1, DIMMED].map((opacity) => ({ color, opacity })));
    return [this.emptyPaint(), { color: rounding, opacity: 1 }, ...pairs];
  }

  legendItems() {
    const { model, session, layout } = this;
    const { colors } = model.header;
    const { allocated, active, reserved } = model.totals;
    const { holdings, stop } = session;
    const rounding = this.isComplete ? `: ${sizeText(roundingOf(model, holdings))}` : "";
    const free = sizeText(reserved[stop] - active[stop]);
    const merged = sizeText(layout.missing.blocks);
    const empty = this.isComplete ? `free: ${free}` : `free (${free}) or merged (${merged})`;
    return [
      ...this.bands.bands,
      { name: `rounding${rounding}`, color: colors.rounding },
      { name: `pending free: ${sizeText(active[stop] - allocated[stop])}`, color: colors.pending },
      { name: empty, ...this.emptyPaint() },
    ];
  }

  /**
   * @param {number} span
   * @param {number} position of a block in the layout's lists
   */
  extentOf(span, position) {
    const [x, width] = [this.boxes.x[span], this.boxes.width[span]];
    const scale = width / this.model.spans.size[span];
    const from = x + this.layout.offsets[position] * scale;
    const size = this.model.blocks.size[this.layout.active[position]];
    return { from, to: Math.min(from + size * scale, x + width) };
  }

  /** @param {number} block */
  paintOf(block) {
    const { freed, kind } = this.model.blocks;
    const { matches, stop } = this.session;
    const band = this.bands.ofKind[kind[block]];
    const paint = freed[block] <= stop ? PAINT.pending : PAINT.firstBand + 2 * band;
    return matches && !matches.blocks[block] ? paint + 1 : paint;
  }

  /** @param {number} span */
  drawSegment(span) {
    const { blocks, kinds, spans } = this.model;
    const { active, offsets, first, end: last, free } = this.layout;
    const x = this.boxes.x[span];
    const y = this.boxes.y[span];
    const width = this.boxes.width[span];
    const height = this.boxes.height[span];
    const scale = width / spans.size[span];
    const end = x + width;
    const isOneBlock = free[span] === 0 && last[span] - first[span] === 1;
    if (!isOneBlock) this.patches.add(PAINT.empty, x, y, width, height);
    let paintedTo = 0;
    for (let i = first[span]; i < last[span]; i++) {
      const from = x + offsets[i] * scale;
      const to = Math.min(from + blocks.size[active[i]] * scale, end);
      // Blocks thinner than a pixel take turns to stand for it.
      if (to <= paintedTo) continue;
      const start = Math.max(from, paintedTo);
      paintedTo = Math.min(Math.max(to, start + 0.5), end);
      const rounding = kinds.rounding[blocks.kind[active[i]]] * scale;
      const showsRounding = rounding >= 0.25 && !this.session.matches;
      const notch = to - from > 6 && to < end - 0.5 ? 0.7 : 0;
      const used = paintedTo - start - (showsRounding ? rounding : notch);
      this.patches.add(this.paintOf(active[i]), start, y, used, height);
      if (showsRounding) this.patches.add(PAINT.rounding, to - rounding, y, rounding, height);
    }
  }

  /**
   * Bytes for each pixel. Many segments earn more rows, and so does a large share of the memory.
   * @param {Lane} lane
   * @param {number} share
   */
  laneScale(lane, share) {
    const count = lane.spans.length;
    const rows = Math.ceil(
      Math.min(Math.sqrt(count) * 0.4, 14) + (share * 4 * Math.min(count, 3)) / 3,
    );
    const room = rows * this.width * 0.96 - count * SEGMENT_GAP;
    const scale = Math.max(lane.reserved / Math.max(room, count * NARROWEST_SEGMENT), 1);
    // The largest segment is made to fill a whole number of rows.
    const largestRows = this.model.spans.size[lane.spans[0]] / scale / this.width;
    const wholeRows = Math.round(largestRows);
    return wholeRows > 0 && rows > 1 ? (scale * largestRows) / wholeRows : scale;
  }

  /**
   * @param {Lane} lane
   * @param {number} scale
   */
  drawLaneHeader(lane, scale) {
    const holes = `, ${sizeText(lane.free)} free, largest free block ${sizeText(lane.largestFree)}`;
    const facts =
      `${counted(lane.spans.length, "segment")}, ${sizeText(lane.reserved)} reserved` +
      (this.isComplete ? holes : "");
    const row = `a row is ${sizeText(Math.round(scale * this.width))}`;
    const indent = textWidth(lane.name) + 8;
    // By the usual length of the figures, so that the height does not change with them.
    const fitsOneLine = indent + 680 < this.width;
    const y = this.height + 21;
    this.labels += svgText(0, y, fitText(lane.name, this.width - textWidth(row)), BOLD);
    this.labels += svgText(this.width - 1, y, row, `${FAINT} ${ALIGN_END}`);
    this.labels += fitsOneLine
      ? svgText(indent, y, facts, FAINT)
      : svgText(0, y + 16, fitText(facts, this.width), FAINT);
    this.height += fitsOneLine ? 30 : 46;
  }

  /**
   * A segment too long for a row is made taller instead, so that it stays one shape.
   * @param {Lane} lane
   * @param {number} share
   */
  drawLane(lane, share) {
    const scale = this.laneScale(lane, share);
    this.drawLaneHeader(lane, scale);
    const crowdedRows = (lane.spans.length * (NARROWEST_SEGMENT + SEGMENT_GAP)) / this.width;
    const pitch = Math.max(Math.min(Math.floor(640 / Math.max(crowdedRows, 1)), 19), 4);
    const { size } = this.model.spans;
    let x = 0;
    let y = this.height;
    for (const span of lane.spans) {
      const length = Math.max(Math.round(size[span] / scale), NARROWEST_SEGMENT);
      const rows = Math.ceil(length / this.width);
      const width = Math.round(length / rows);
      if (x + width > this.width) {
        x = 0;
        y = this.height;
      }
      this.boxes.x[span] = x;
      this.boxes.y[span] = y;
      this.boxes.width[span] = width;
      this.boxes.height[span] = rows * pitch - (pitch > 8 ? 3 : 1);
      this.drawSegment(span);
      x = rows > 1 ? this.width : x + width + SEGMENT_GAP;
      this.height = y + rows * pitch;
    }
  }

  /** @param {(span: number) => boolean} isWanted */
  findSpan(isWanted) {
    return this.layout.lanes.flatMap(({ spans }) => spans.find(isWanted) ?? []).at(0);
  }

  pinnedOutline() {
    const { pin } = this.session.state;
    const { active, first, end } = this.layout;
    const position = pin < 0 ? -1 : active.indexOf(pin);
    if (position < 0) return "";
    const home = this.findSpan((span) => first[span] <= position && position < end[span]);
    if (home === undefined) return "";
    const { from, to } = this.extentOf(home, position);
    const look = 'class="sv-pinned" fill="none" stroke="currentColor" stroke-width="3"';
    return svgRect(from, this.boxes.y[home], Math.max(to - from, 2), this.boxes.height[home], look);
  }

  /** @param {import("./layout.js").Hole} hole */
  holeOutline({ span, offset, size }) {
    const { x, y, width, height } = this.boxes;
    const scale = width[span] / this.model.spans.size[span];
    return svgRect(x[span] + offset * scale, y[span], size * scale, height[span], HOLE_FRAME);
  }

  /**
   * The segment at a point, and either the block there or the size of the hole.
   * @param {import("../widgets/figure.js").Point} point
   */
  find(point) {
    const { x, y, width, height } = this.boxes;
    const span = this.findSpan(
      (s) =>
        point.x >= x[s] &&
        point.x < x[s] + width[s] &&
        point.y >= y[s] &&
        point.y <= y[s] + height[s],
    );
    if (span === undefined) return null;
    let next = this.layout.first[span];
    for (; next < this.layout.end[span]; next++) {
      const { from, to } = this.extentOf(span, next);
      if (point.x < from) break;
      if (point.x < Math.max(to, from + 1))
        return { span, block: this.layout.active[next], hole: 0 };
    }
    return { span, block: -1, hole: this.layout.holeBefore(span, next) };
  }

  /**
   * @param {HTMLElement} node
   * @param {number} width
   */
  drawInto(node, width) {
    const { session, layout } = this;
    layout.moveTo(session.stop);
    this.bands = bandsOf(this.model, session.state.by);
    this.patches.begin(this.paints());
    const legend = legendRows(this.legendItems(), width);
    this.width = width;
    const knowsHoles = this.isComplete && layout.missing.segments === 0;
    const failed =
      knowsHoles && FailedRequest.isAtCursor(session)
        ? new FailedRequest(session, layout, width)
        : null;
    const above = failed?.draw() ?? { markup: "", height: 0 };
    this.height = above.height + legend.height;
    this.labels = `${above.markup}<g transform="translate(0 ${above.height})">${legend.markup}</g>`;
    const reserved = layout.lanes.reduce((sum, lane) => sum + lane.reserved, 0);
    for (const lane of layout.lanes) this.drawLane(lane, lane.reserved / reserved);
    if (failed?.hole) this.labels += this.holeOutline(failed.hole);
    const content = `<g class="sv-patches"></g>${this.pinnedOutline()}${this.labels}`;
    node.innerHTML = svgPicture(width, this.height + 2, content);
    this.patches.drawInto(part(node, ".sv-patches"), width, this.height);
  }
}
