/* Draws the timeline for one range. The cursor and the legend, which change more often, are a
   separate piece of markup. */

import { clamp } from "../widgets/dom.js";
import { counted, countText, durationText, sizeText, tickText } from "../widgets/format.js";
import { bandTotals, stopName, totalAt } from "../model/queries.js";
import { ALIGN_END, ALIGN_MIDDLE, BOLD, DIMMED, FAINT, LINE_HEIGHT } from "../widgets/svg.js";
import {
  fitText,
  px,
  svgLine,
  svgPicture,
  svgRect,
  svgText,
  swatch,
  textWidth,
} from "../widgets/svg.js";
import { TimelineAxis } from "./timeline_axis.js";
import { Layers } from "./timeline_layers.js";

export const PLOT = { left: 76, top: 22, height: 290, bottom: 312, legendWidth: 312 };
const RANGE_ROW = 17;
const MOST_RANGE_ROWS = 3;
const OOM_COLOR = "#e23c48";

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} rough
 */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  return power * ([1, 2, 5].find((factor) => rough <= power * factor) ?? 10);
}

export class TimelinePlot {
  /**
   * @param {import("../shell/session.js").Session} session
   * @param {number} width
   */
  constructor(session, width) {
    this.session = session;
    this.model = session.model;
    this.width = width;
    this.hasSideLegend = width >= 860;
    this.columns = Math.max(width - PLOT.left - (this.hasSideLegend ? PLOT.legendWidth : 4), 40);
    this.right = PLOT.left + this.columns;
    this.axis = new TimelineAxis(this.model, session.state);
    this.stack = new Layers(session, this.axis, this.columns, PLOT.height);
    const { floor, highest, stops } = this.stack;
    this.reserved = Float64Array.from(stops, (stop) => this.model.totals.reserved[stop]);
    this.showsReserved = this.model.header.peaks.reserved !== null && floor === 0;
    const ceiling = Math.max(highest, ...(this.showsReserved ? this.reserved : []));
    // The headroom is for the peak's label.
    this.bytesPerPixel = ((ceiling - floor) * 1.08) / PLOT.height;
    this.rangeRows = 0;
    this.ranges = this.drawRanges();
    this.plotBottom = PLOT.bottom + 24 + this.rangeRows * RANGE_ROW;
  }

  /** @param {number} bytes */
  yOf(bytes) {
    return PLOT.bottom - (bytes - this.stack.floor) / this.bytesPerPixel;
  }

  /** @param {number} y */
  bytesAt(y) {
    return this.stack.floor + (PLOT.bottom - y) * this.bytesPerPixel;
  }

  /** @param {number} position */
  xOf(position) {
    return PLOT.left + this.axis.shareOf(position) * this.columns;
  }

  /**
   * @param {number} stop
   * @returns {number | null} null when it is out of view
   */
  xOfStop(stop) {
    const x = this.xOf(stop === 0 ? this.axis.start : this.axis.positions[stop]);
    return x >= PLOT.left - 0.5 && x <= this.right + 0.5 ? x : null;
  }

  /**
   * The path of a staircase along some columns, leftwards if `step` is -1.
   * @param {Float64Array} bytes
   * @param {number} first the column of bytes[0]
   * @param {number} step
   */
  staircase(bytes, first, step) {
    const left = PLOT.left + first + (step < 0 ? 1 : 0);
    let path = "";
    let level = NaN;
    let i = step > 0 ? 0 : bytes.length - 1;
    for (; i >= 0 && i < bytes.length; i += step) {
      const y = Math.round(this.yOf(bytes[i]) * 2) / 2;
      if (y !== level) path += path ? `H${left + i}V${y}` : `${left + i} ${y}`;
      level = y;
    }
    return `${path}H${left + i}`;
  }

  /** @param {import("./timeline_layers.js").Layer} layer */
  outline({ tops, bottoms, first }) {
    return `M${this.staircase(tops, first, 1)}L${this.staircase(bottoms, first, -1)}z`;
  }

  drawLayers() {
    const paths = this.stack.layers.map((layer) => {
      const isThick = (layer.tops[0] - layer.bottoms[0]) / this.bytesPerPixel > 3;
      const edge = layer.block >= 0 && isThick ? 'stroke="#fff" stroke-opacity="0.55"' : "";
      const paint = `fill="${layer.color}" opacity="${layer.isDimmed ? DIMMED : 1}" ${edge}`;
      const block = layer.block >= 0 ? `data-block="${layer.block}"` : "";
      return `<path ${paint} ${block} d="${this.outline(layer)}"/>`;
    });
    return `<g shape-rendering="crispEdges">${paths.join("")}</g>`;
  }

  drawYAxis() {
    const step = 2 ** Math.max(Math.ceil(Math.log2(this.bytesPerPixel * 36)), 0);
    let markup = "";
    let bytes = Math.ceil(this.stack.floor / step) * step;
    for (; this.yOf(bytes) >= PLOT.top; bytes += step) {
      const y = Math.round(this.yOf(bytes));
      markup += svgLine(`M${PLOT.left} ${y + 0.5}H${this.right}`, 'opacity="0.1"');
      markup += svgText(PLOT.left - 7, y + 4, tickText(bytes, step), `${FAINT} ${ALIGN_END}`);
    }
    if (this.stack.floor === 0) return markup;
    const note = `${sizeText(this.stack.floor)} is live throughout and lies below the axis`;
    return markup + svgText(PLOT.left, PLOT.top - 9, fitText(note, this.columns), FAINT);
  }

  drawXAxis() {
    const { from, to, byTime } = this.axis;
    const step = roundStep(((to - from) * 100) / this.columns);
    let markup = svgLine(`M${PLOT.left} ${PLOT.bottom + 0.5}H${this.right}`, 'opacity="0.5"');
    for (let value = Math.ceil(Math.max(from, 0) / step) * step; value < to; value += step) {
      const label = byTime && value > 0 ? durationText(value, step) : countText(value);
      const x = this.xOf(value);
      markup += svgLine(`M${px(x)} ${PLOT.bottom}v4`, 'opacity="0.5"');
      const half = textWidth(label) / 2;
      const fits = x + half < this.width && x - half > PLOT.left - 14;
      if (fits) markup += svgText(x, PLOT.bottom + 17, label, `${FAINT} ${ALIGN_MIDDLE}`);
    }
    const name = byTime ? "time" : "event";
    return markup + svgText(PLOT.left - 24, PLOT.bottom + 17, name, `${FAINT} ${ALIGN_END}`);
  }

  /** The annotation ranges in view, in pixels, from left to right. */
  rangesInView() {
    const { byTime } = this.axis;
    const placed = this.model.header.ranges.map((range) => ({
      name: range.name,
      left: this.xOf(byTime ? range.fromTime : range.fromEvent),
      right: this.xOf(byTime ? range.toTime : range.toEvent),
    }));
    const inView = placed.filter(({ left, right }) => right >= PLOT.left && left < this.right);
    return inView.sort((a, b) => a.left - b.left || b.right - a.right);
  }

  drawRanges() {
    const rowEnds = new Array(MOST_RANGE_ROWS).fill(0);
    let markup = "";
    for (const range of this.rangesInView()) {
      const left = Math.max(range.left, PLOT.left);
      const width = Math.max(Math.min(range.right, this.right) - left, 2);
      const row = rowEnds.findIndex((end) => end <= left + 1);
      if (row < 0 || (row > 0 && width < 4 && rowEnds[row - 1] < left + 4)) continue;
      rowEnds[row] = left + width;
      this.rangeRows = Math.max(this.rangeRows, row + 1);
      const y = PLOT.bottom + 24 + row * RANGE_ROW;
      markup += svgRect(left, y, Math.max(width - 1, 2), RANGE_ROW - 2, 'opacity="0.2"');
      markup += svgText(left + 4, y + 11.5, fitText(range.name, width - 6));
    }
    const name = svgText(PLOT.left - 24, PLOT.bottom + 35.5, "ranges", `${FAINT} ${ALIGN_END}`);
    return markup && markup + name;
  }

  drawOoms() {
    const xs = this.model.oomStops.map((stop) => this.xOfStop(stop)).filter((x) => x !== null);
    if (xs.length === 0) return "";
    const lines = [...new Set(xs.map(Math.round))].map(
      (x) => `M${x} ${PLOT.top - 4}V${PLOT.bottom}`,
    );
    const label = xs.length > 1 ? `out of memory, ${counted(xs.length, "time")}` : "out of memory";
    const half = textWidth(label) / 2;
    const x = clamp(xs[xs.length - 1], PLOT.left + half, this.right - half);
    const text = svgText(x, PLOT.top - 9, label, `${BOLD} ${ALIGN_MIDDLE} fill="${OOM_COLOR}"`);
    const markup = `<path stroke="${OOM_COLOR}" stroke-width="1.5" d="${lines.join("")}"/>`;
    return this.stack.floor === 0 ? markup + text : markup;
  }

  drawPeak() {
    const { peakStop } = this.model.header;
    const x = this.xOfStop(peakStop);
    if (x === null) return "";
    const bytes = this.model.totals.allocated[peakStop];
    const y = this.yOf(bytes);
    const label = `peak ${sizeText(bytes)}`;
    const reservedY = this.yOf(this.model.totals.reserved[peakStop]);
    const isCrowded = this.showsReserved && y - reservedY > 0 && y - reservedY < 18;
    const labelY = isCrowded ? reservedY - 5 : y - 4;
    const text =
      x + 12 + textWidth(label) < this.right
        ? svgText(x + 9, labelY, label, BOLD)
        : svgText(x - 9, labelY, label, `${BOLD} ${ALIGN_END}`);
    return `<path d="M${px(x)} ${px(y - 1)}l-5 -8h10z"/>${text}`;
  }

  drawLegend() {
    const { model, session } = this;
    const left = this.hasSideLegend ? this.right + 22 : 0;
    let y = this.hasSideLegend ? PLOT.top + 4 : this.plotBottom + LINE_HEIGHT;
    let markup = svgText(left, y, `At ${stopName(model, session.stop)}`, FAINT);
    /** @type {(name: string, bytes: number, attributes?: string) => void} */
    const addRow = (name, bytes, attributes = "") => {
      y += LINE_HEIGHT;
      markup += svgText(left + 17, y, fitText(name, this.width - left - 80), attributes);
      markup += svgText(this.width - 2, y, sizeText(bytes), `${attributes} ${ALIGN_END}`);
    };
    const reserved = totalAt(model, "reserved", session.stop);
    if (reserved !== null) {
      addRow("reserved", reserved);
      markup += svgLine(`M${left} ${y - 4.5}h12`, 'stroke-dasharray="5 2"');
    }
    addRow("allocated", model.totals.allocated[session.stop], BOLD);
    for (const band of bandTotals(model, session.holdings, session.state.by).reverse()) {
      addRow(band.name, band.bytes);
      markup += swatch(left, y, band);
    }
    return { markup, bottom: y + 8 };
  }

  drawCursor() {
    const x = this.xOfStop(this.session.stop);
    const line = x === null ? "" : svgLine(`M${px(x)} ${PLOT.top}V${PLOT.bottom + 5}`);
    const { pin } = this.session.state;
    const pinned = this.stack.layers.find((layer) => pin >= 0 && layer.block === pin);
    const outline = pinned ? svgLine(this.outline(pinned), 'stroke-width="2"') : "";
    return line + outline + this.drawLegend().markup;
  }

  draw() {
    const dashes = 'stroke-dasharray="5 3" opacity="0.8"';
    const content = [
      this.drawYAxis(),
      this.drawLayers(),
      this.showsReserved ? svgLine(`M${this.staircase(this.reserved, 0, 1)}`, dashes) : "",
      this.drawXAxis(),
      this.ranges,
      this.drawOoms(),
      this.drawPeak(),
      '<g class="sv-cursor"></g>',
      svgRect(0, PLOT.top, 0, PLOT.height, 'class="sv-brush" opacity="0.15"'),
    ];
    const height = Math.max(this.plotBottom, this.drawLegend().bottom);
    return svgPicture(this.width, height, content.join(""));
  }
}
