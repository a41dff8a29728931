/* The timeline's x axis: where each stop lies, and which stop each pixel column shows. */

import { clamp } from "../widgets/dom.js";
import { lowerBound } from "../model/queries.js";

/** @typedef {import("../model/model.js").Model} Model */

/** The start and the end have no duration, so they get this share of the trace's. */
const TIME_MARGIN = 0.008;
const NARROWEST_RANGE = 4;
/** With fewer checkpoints in view, the kept events are drawn instead. */
const FEWEST_CHECKPOINTS = 40;

export class TimelineAxis {
  /**
   * @param {Model} model
   * @param {{ x: string, from: number, to: number }} view
   */
  constructor(model, view) {
    this.model = model;
    this.byTime = view.x === "time";
    this.positions = this.byTime ? model.stops.time : model.stops.event;
    const first = this.positions[0];
    const last = this.positions[model.stopCount - 1];
    const margin = this.byTime ? Math.max((last - first) * TIME_MARGIN, 1) : 0;
    this.start = first - margin;
    this.end = last + (this.byTime ? margin : 1);
    const from = clamp(view.from, this.start, this.end);
    const to = clamp(view.to, this.start, this.end);
    this.isZoomed = to > from;
    this.from = this.isZoomed ? from : this.start;
    this.to = this.isZoomed ? to : this.end;
  }

  /**
   * The state for a new range, kept inside the trace. The whole trace is no zoom.
   * @param {number} from
   * @param {number} to
   */
  zoomedTo(from, to) {
    const span = Math.max(Math.round(to - from), NARROWEST_RANGE);
    if (span >= this.end - this.start) return { from: 0, to: 0 };
    const left = Math.round(clamp((from + to - span) / 2, this.start, this.end - span));
    return { from: left, to: left + span };
  }

  /**
   * How far across the range a position lies, from 0 to 1.
   * @param {number} position
   */
  shareOf(position) {
    return (position - this.from) / (this.to - this.from);
  }

  /** @param {number} share */
  positionOf(share) {
    return this.from + share * (this.to - this.from);
  }

  /**
   * The stop whose state holds just before a position.
   * @param {number} position
   */
  stopBefore(position) {
    return Math.max(lowerBound(this.positions, position) - 1, 0);
  }

  /**
   * For each column, the stop within it at which most is allocated, so that no spike is lost.
   * @param {number} columns
   */
  sample(columns) {
    const { checkpoints, totals } = this.model;
    const first = this.stopBefore(this.from);
    const firstCheckpoint = Math.max(lowerBound(checkpoints, first + 1) - 1, 0);
    const inView = lowerBound(checkpoints, this.stopBefore(this.to)) - firstCheckpoint;
    const onCheckpoints = inView >= FEWEST_CHECKPOINTS;
    const count = onCheckpoints ? checkpoints.length : this.model.stopCount;
    const stopAt = (/** @type {number} */ index) => (onCheckpoints ? checkpoints[index] : index);
    const stops = new Int32Array(columns);
    let index = onCheckpoints ? firstCheckpoint : first;
    for (let column = 0; column < columns; column++) {
      const end = this.positionOf((column + 1) / columns);
      let highest = stopAt(index);
      while (index + 1 < count && this.positions[stopAt(index + 1)] < end) {
        const stop = stopAt(++index);
        if (totals.allocated[stop] > totals.allocated[highest]) highest = stop;
      }
      stops[column] = highest;
    }
    return { stops, onCheckpoints };
  }
}
