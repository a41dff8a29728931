/* Draws the segments at the cursor, laid out as src/render/picture/segments_picture.c does. */

import { counted, sizeText } from "../widgets/format.js";
import { addressDistance, bandsOf, bandTotals, roundingOf } from "../model/queries.js";
import { ALIGN_END, BOLD, DIMMED, FAINT } from "../widgets/svg.js";
import { fitText, legendRows, px, svgPicture, svgText, textWidth } from "../widgets/svg.js";

/**
 * @typedef {import("./segment_layout.js").Lane} Lane
 * @typedef {import("./segment_layout.js").LaidSegment} LaidSegment
 * @typedef {{ segment: LaidSegment, start: number, width: number }} PlacedSegment its place along
 *   the lane's rows, laid end to end
 * @typedef {{ top: number, pitch: number, placed: PlacedSegment[] }} PlacedLane
 */

const NARROWEST_SEGMENT = 4;
const SEGMENT_GAP = 3;
const FREE_OPACITY = 0.2;

export class SegmentMap {
  /**
   * @param {import("../shell/session.js").Session} session
   * @param {Lane[]} lanes
   * @param {number} width
   */
  constructor(session, lanes, width) {
    this.session = session;
    this.model = session.model;
    this.width = width;
    this.bands = bandsOf(this.model, session.state.by);
    /** @type {Map<string, string[]>} path data, by the attributes that paint it */
    this.paths = new Map();
    /** @type {PlacedLane[]} */
    this.lanes = [];
    const legend = legendRows(this.legendItems(), width);
    this.labels = legend.markup;
    this.height = legend.height;
    const reserved = lanes.reduce((sum, lane) => sum + lane.reserved, 0);
    for (const lane of lanes) this.drawLane(lane, lane.reserved / reserved);
  }

  legendItems() {
    const { model, session } = this;
    const { colors } = model.header;
    const { holdings, stop } = session;
    const { allocated, active, reserved } = model.totals;
    const rounding = roundingOf(model, holdings);
    const free = sizeText(reserved[stop] - active[stop]);
    return [
      ...bandTotals(model, holdings, session.state.by).filter((band) => band.bytes > 0),
      { name: `rounding: ${sizeText(rounding)}`, color: colors.rounding },
      { name: `pending free: ${sizeText(active[stop] - allocated[stop])}`, color: colors.pending },
      { name: `free: ${free}`, color: colors.free, opacity: FREE_OPACITY },
    ];
  }

  /**
   * Paints a stretch of the current lane's rows, which may wrap.
   * @param {string} attributes
   * @param {number} from
   * @param {number} to
   */
  paint(attributes, from, to) {
    const { top, pitch } = this.lanes[this.lanes.length - 1];
    const path = this.paths.get(attributes) ?? [];
    this.paths.set(attributes, path);
    for (let start = from; to - start > 0.05;) {
      const row = Math.floor(start / this.width);
      const end = Math.min(to, (row + 1) * this.width);
      const x = px(start - row * this.width);
      path.push(
        `M${x} ${top + row * pitch}h${px(end - start)}v${pitch - (pitch > 8 ? 3 : 1)}H${x}z`,
      );
      start = end;
    }
  }

  /**
   * @param {PlacedSegment} placed
   * @param {number} block
   */
  extentOf({ segment, start, width }, block) {
    const { blocks, spans } = this.model;
    const scale = width / segment.size;
    const offset = addressDistance(this.model, spans.address[segment.span], blocks.address[block]);
    const from = start + offset * scale;
    return { from, to: Math.min(from + blocks.size[block] * scale, start + width), scale };
  }

  /** @param {number} block */
  paintOf(block) {
    const { blocks, header } = this.model;
    const { matches, stop } = this.session;
    const band = this.bands.bands[this.bands.ofKind[blocks.kind[block]]];
    const color = blocks.freed[block] <= stop ? header.colors.pending : band.color;
    return `fill="${color}" opacity="${matches && !matches[block] ? DIMMED : 1}"`;
  }

  /** @param {PlacedSegment} placed */
  drawSegment(placed) {
    const { blocks, kinds, header } = this.model;
    const end = placed.start + placed.width;
    this.paint(`fill="${header.colors.free}" opacity="${FREE_OPACITY}"`, placed.start, end);
    let paintedTo = 0;
    for (const block of placed.segment.blocks) {
      const { from, to, scale } = this.extentOf(placed, block);
      // Blocks thinner than a pixel take turns to stand for it.
      if (to <= paintedTo) continue;
      const start = Math.max(from, paintedTo);
      paintedTo = Math.min(Math.max(to, start + 0.5), end);
      const rounding = kinds.rounding[blocks.kind[block]] * scale;
      const showsRounding = rounding >= 0.25 && !this.session.matches;
      const notch = to - from > 6 && to < end - 0.5 ? 0.7 : 0;
      this.paint(this.paintOf(block), start, paintedTo - (showsRounding ? rounding : notch));
      if (showsRounding) this.paint(`fill="${header.colors.rounding}"`, to - rounding, to);
    }
  }

  /**
   * Bytes for each pixel. Many segments earn more rows, and so does a large share of the memory.
   * @param {Lane} lane
   * @param {number} share
   */
  laneScale(lane, share) {
    const count = lane.segments.length;
    const rows = Math.ceil(
      Math.min(Math.sqrt(count) * 0.4, 14) + (share * 4 * Math.min(count, 3)) / 3,
    );
    const room = rows * this.width * 0.96 - count * SEGMENT_GAP;
    const scale = Math.max(lane.reserved / Math.max(room, count * NARROWEST_SEGMENT), 1);
    const largestRows = lane.segments[0].size / scale / this.width;
    return largestRows > 0.5 && largestRows < 1.5 && rows > 1 ? scale * largestRows : scale;
  }

  /**
   * @param {Lane} lane
   * @param {number} scale
   */
  drawLaneHeader(lane, scale) {
    const facts =
      `${counted(lane.segments.length, "segment")}, ${sizeText(lane.reserved)} reserved, ` +
      `${sizeText(lane.free)} free, largest free block ${sizeText(lane.largestFree)}`;
    const row = `a row is ${sizeText(Math.round(scale * this.width))}`;
    const indent = textWidth(lane.name) + 8;
    const fitsOneLine = indent + textWidth(facts + row) < this.width;
    const y = this.height + 21;
    this.labels += svgText(0, y, fitText(lane.name, this.width - textWidth(row)), BOLD);
    this.labels += svgText(this.width - 1, y, row, `${FAINT} ${ALIGN_END}`);
    this.labels += fitsOneLine
      ? svgText(indent, y, facts, FAINT)
      : svgText(0, y + 16, fitText(facts, this.width), FAINT);
    this.height += fitsOneLine ? 30 : 46;
  }

  /**
   * @param {Lane} lane
   * @param {number} share
   */
  drawLane(lane, share) {
    const scale = this.laneScale(lane, share);
    this.drawLaneHeader(lane, scale);
    const crowdedRows = (lane.segments.length * (NARROWEST_SEGMENT + SEGMENT_GAP)) / this.width;
    const pitch = Math.max(Math.min(Math.floor(640 / Math.max(crowdedRows, 1)), 19), 4);
    /** @type {PlacedSegment[]} */
    const placed = [];
    this.lanes.push({ top: this.height, pitch, placed });
    let start = 0;
    const roomInRow = () => (this.width - (start % this.width)) % this.width;
    for (const segment of lane.segments) {
      const width = Math.max(Math.round(segment.size / scale), NARROWEST_SEGMENT);
      if (width > roomInRow()) start += roomInRow();
      placed.push({ segment, start, width });
      this.drawSegment({ segment, start, width });
      start += width;
      start += Math.min(SEGMENT_GAP, roomInRow());
    }
    this.markPinned(placed);
    this.height += Math.ceil(start / this.width) * pitch;
  }

  /** @param {PlacedSegment[]} placed */
  markPinned(placed) {
    const { pin } = this.session.state;
    const home = pin < 0 ? undefined : placed.find(({ segment }) => segment.blocks.includes(pin));
    if (!home) return;
    const { from, to } = this.extentOf(home, pin);
    const outline = 'class="sv-pinned" fill="none" stroke="currentColor" stroke-width="3"';
    this.paint(outline, from, Math.max(to, from + 2));
  }

  /**
   * The segment at a point, and the block there or -1.
   * @param {import("../widgets/figure.js").Point} point
   */
  find({ x, y }) {
    const lane = this.lanes.filter(({ top }) => top <= y).pop();
    if (!lane) return null;
    const position = Math.floor((y - lane.top) / lane.pitch) * this.width + x;
    const placed = lane.placed.find(
      ({ start, width }) => position >= start && position < start + width,
    );
    if (!placed) return null;
    const block = placed.segment.blocks.find((candidate) => {
      const { from, to } = this.extentOf(placed, candidate);
      return position >= from && position < Math.max(to, from + 1);
    });
    return { segment: placed.segment, block: block ?? -1 };
  }

  draw() {
    const paths = [...this.paths].map(([paint, data]) => `<path ${paint} d="${data.join("")}"/>`);
    const isOutline = (/** @type {string} */ path) => Number(path.includes("sv-pinned"));
    paths.sort((a, b) => isOutline(a) - isOutline(b));
    return svgPicture(this.width, this.height + 2, paths.join("") + this.labels);
  }
}
