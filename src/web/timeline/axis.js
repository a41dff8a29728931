/* The timeline's x axis: where each stop lies, and which stop each pixel column shows. */

import { positionOfTime } from "../model/clock.js";
import { lowerBound, stopOfEvent } from "../model/queries.js";
import { clamp } from "../widgets/dom.js";

/** @typedef {import("../model/model.js").Model} Model */

/**
 * @typedef {object} Samples what each column shows
 * @property {Int32Array} stops
 * @property {Uint8Array} inGap whether it shows the skipped events after that stop instead
 * @property {Float64Array} allocated for a gap, the most within it
 * @property {Float64Array} reserved the most within the column
 * @property {Float64Array | null} predicted likewise, with a forecast
 */

/** The start and the end have no duration, so they get this share of the trace's. */
const TIME_MARGIN = 0.008;
const NARROWEST_RANGE = 4;
/** Skipped events that take fewer columns than this are drawn like the stop before them. */
const NARROWEST_GAP = 4;

export class TimelineAxis {
  /**
   * @param {Model} model
   * @param {{ x: string, from: number, to: number, teardown: boolean }} view
   */
  constructor(model, view) {
    this.model = model;
    this.byTime = view.x === "time";
    this.positions = this.byTime ? model.stops.position : model.stops.event;
    const first = this.positions[0];
    const { lastOfWork } = model.header;
    this.lastStop =
      lastOfWork < 0 || view.teardown ? this.lastOfAll() : stopOfEvent(model, lastOfWork);
    const last = this.positions[this.lastStop];
    const margin = this.byTime ? (last - first) * TIME_MARGIN : 0;
    this.start = first - margin;
    this.end = last + (this.byTime ? margin : 1);
    const from = clamp(view.from, this.start, this.end);
    const to = clamp(view.to, this.start, this.end);
    this.isZoomed = view.to > view.from && to > from;
    this.from = this.isZoomed ? from : this.start;
    this.to = this.isZoomed ? to : this.end;
  }

  /** The end state is drawn only where a damaged trace makes it differ from the last event's. */
  lastOfAll() {
    const { stops, stopCount, totals, header } = this.model;
    const last = stopCount - 1;
    const followsLastEvent = stops.event[last - 1] === header.eventCount - 1;
    const repeats = followsLastEvent && totals.allocated[last] === totals.allocated[last - 1];
    return repeats ? last - 1 : last;
  }

  /**
   * The state for a new range, kept inside the trace. The whole trace is no zoom.
   * @param {number} from
   * @param {number} to
   */
  zoomedTo(from, to) {
    const span = Math.max(Math.round(to - from), NARROWEST_RANGE);
    if (span >= this.end - this.start) return { from: 0, to: 0 };
    const lowest = Math.floor(this.start);
    const left = clamp(Math.round((from + to - span) / 2), lowest, Math.ceil(this.end) - span);
    return { from: left, to: left + span };
  }

  /** @param {number} stop */
  positionOfStop(stop) {
    return stop === 0 ? this.start : this.positions[stop];
  }

  /**
   * @param {import("../model/periods.js").Periods} periods
   * @param {number} index
   * @returns {[number, number]}
   */
  rangeOfPeriod({ event, events, time, duration }, index) {
    if (!this.byTime) return [event[index], event[index] + events[index]];
    const { header } = this.model;
    const end = time[index] + duration[index];
    return [positionOfTime(header, time[index]), positionOfTime(header, end)];
  }

  /**
   * The change of state that brings a stop into view, if one is needed.
   * @param {number} stop
   */
  showing(stop) {
    const position = this.positionOfStop(stop);
    if (!this.isZoomed || (position >= this.from && position < this.to)) return {};
    const half = (this.to - this.from) / 2;
    return this.zoomedTo(position - half, position + half);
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
    return clamp(lowerBound(this.positions, position) - 1, 0, this.lastStop);
  }

  /**
   * The stop from `first` to `last` at which most is allocated, so that no spike is lost.
   * @param {number} first
   * @param {number} last
   */
  highestStop(first, last) {
    const { allocated } = this.model.totals;
    let highest = first;
    for (let stop = first + 1; stop <= last; stop++) {
      if (allocated[stop] > allocated[highest]) highest = stop;
    }
    return highest;
  }

  /**
   * The most at the stops from `first` to `last`, and in the gaps between them.
   * @param {{ atStops: Float64Array, inGaps: Float64Array }} curve
   * @param {number} first
   * @param {number} last
   */
  highestOf({ atStops, inGaps }, first, last) {
    const { gaps } = this.model;
    let highest = 0;
    for (let stop = first; stop <= last; stop++) highest = Math.max(highest, atStops[stop]);
    for (let gap = lowerBound(gaps.stop, first); gaps.stop[gap] < last; gap++) {
      highest = Math.max(highest, inGaps[gap]);
    }
    return highest;
  }

  /**
   * @param {number} columns
   * @param {import("../model/forecasts.js").Forecast | null} [forecast]
   * @returns {Samples}
   */
  sample(columns, forecast) {
    const { gaps, totals } = this.model;
    const samples = {
      stops: new Int32Array(columns),
      inGap: new Uint8Array(columns),
      allocated: new Float64Array(columns),
      reserved: new Float64Array(columns),
      predicted: forecast ? new Float64Array(columns) : null,
    };
    const reserved = { atStops: totals.reserved, inGaps: gaps.reserved };
    const predicted = forecast && { atStops: forecast.allocated, inGaps: forecast.inGaps };
    const narrowest = ((this.to - this.from) / columns) * NARROWEST_GAP;
    let carried = this.stopBefore(this.from);
    for (let column = 0; column < columns; column++) {
      const last = Math.max(this.stopBefore(this.positionOf((column + 1) / columns)), carried);
      const gap = lowerBound(gaps.stop, carried);
      const endsInGap =
        gaps.stop[gap] === carried && this.positions[carried] < this.positionOf(column / columns);
      // The state carried in competes too, unless skipped events have changed it since.
      const first = endsInGap ? Math.min(carried + 1, last) : carried;
      const width = this.positions[carried + 1] - this.positions[carried];
      const inGap = endsInGap && last === carried && width >= narrowest;
      const stop = this.highestStop(first, last);
      samples.stops[column] = stop;
      samples.inGap[column] = Number(inGap);
      samples.allocated[column] = inGap ? gaps.allocated[gap] : totals.allocated[stop];
      samples.reserved[column] = inGap
        ? gaps.reserved[gap]
        : this.highestOf(reserved, carried, last);
      if (predicted && samples.predicted) {
        samples.predicted[column] = inGap
          ? predicted.inGaps[gap]
          : this.highestOf(predicted, carried, last);
      }
      carried = last;
    }
    return samples;
  }
}
