/* Where things go in the timeline, for one range and width. Every part of the picture is drawn from
   this. */

import { isInTeardown } from "../model/queries.js";
import { TimelineAxis } from "./axis.js";
import { Layers } from "./layers.js";

export const PLOT = { left: 76, top: 22, height: 290, bottom: 312 };
const LEGEND_WIDTH = 312;
/** Above the highest figure, for the peak's label. */
const HEADROOM = 1.08;
/** Of the plot's width. What is only estimated gets less room than what was recorded. */
const COMPLETION_SHARE = 0.35;

export class Geometry {
  /**
   * @param {import("../shell/session.js").Session} session
   * @param {number} width
   */
  constructor(session, width) {
    this.session = session;
    this.model = session.model;
    this.width = width;
    this.hasSideLegend = width >= 860;
    this.axis = new TimelineAxis(this.model, session.state);
    const showsAll = !this.axis.isZoomed && !session.state.teardown;
    /** It is drawn from `right`, where the recording ends, to `edge`. */
    this.completion = (showsAll && this.model.header.completion) || null;
    const room = Math.max(width - PLOT.left - (this.hasSideLegend ? LEGEND_WIDTH : 4), 40);
    this.columns = Math.round(room * (this.completion ? 1 - COMPLETION_SHARE : 1));
    this.right = PLOT.left + this.columns;
    this.edge = PLOT.left + room;
    /** The plan is drawn unasked, beside what it averts. */
    this.forecast = session.forecast ?? (this.completion && session.plan);
    this.samples = this.axis.sample(this.columns, this.forecast);
    this.stack = new Layers(session, this.samples, this.axis.isZoomed, PLOT.height);
    const { floor, highest } = this.stack;
    this.showsReserved = this.model.header.peaks.reserved !== null && floor === 0;
    const { reserved, predicted } = this.samples;
    const ceiling = Math.max(
      highest,
      ...(this.showsReserved ? reserved : []),
      ...(predicted ?? []),
      ...(this.completion ? [this.completion.needed, this.completion.capacity] : []),
    );
    this.bytesPerPixel = ((ceiling - floor) * HEADROOM) / PLOT.height;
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
    if (isInTeardown(this.model, stop) && !this.session.state.teardown) return null;
    const x = this.xOf(this.axis.positionOfStop(stop));
    return x >= PLOT.left - 0.5 && x <= this.right + 0.5 ? x : null;
  }

  /**
   * The path data of a staircase along some columns, leftwards if `step` is -1.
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

  /**
   * The path data of the area between two staircases.
   * @param {{ tops: Float64Array, bottoms: Float64Array, first: number }} area
   */
  outline({ tops, bottoms, first }) {
    return `M${this.staircase(tops, first, 1)}L${this.staircase(bottoms, first, -1)}z`;
  }
}
