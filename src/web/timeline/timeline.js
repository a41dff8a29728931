/* The interactive timeline: its controls, and what the pointer and the keys do. */

import { blockOfStop } from "../model/queries.js";
import { AXES, SELECTION } from "../shell/session.js";
import { bindKeys, button, chooser, clamp, element, part, toolsOf } from "../widgets/dom.js";
import { Figure } from "../widgets/figure.js";
import { counted } from "../widgets/format.js";
import { TimelineAxis } from "./axis.js";
import { completionTip } from "./completion.js";
import { Geometry, PLOT } from "./geometry.js";
import { overviewStrip } from "./overview.js";
import { TimelinePlot } from "./plot.js";
import { timelineHit, timelineTip } from "./pointing.js";

/** @typedef {import("../widgets/figure.js").Point} Point */

const TIMELINE_HELP =
  "Drag to zoom, Shift-drag to pan, click to move the cursor and pin an allocation. " +
  "Keys: ← → one event, + − zoom, Shift ← → pan, 0 reset, Enter pins this event's block.";
const SHORTEST_DRAG = 5;
/** A click pins only once it has proved not to begin a double click. */
const DOUBLE_CLICK_MS = 300;

export class TimelineView {
  /**
   * @param {HTMLElement} section
   * @param {import("../shell/session.js").Session} session
   */
  constructor(section, session) {
    this.session = session;
    this.section = section;
    this.figure = new Figure(section, {
      description: `Timeline. ${TIMELINE_HELP}`,
      redraw: () => this.draw(),
      tipAt: (point) => this.tipAt(point),
    });
    this.strip = overviewStrip(session, () => this.plot.geometry);
    this.note = element("p", { class: "sv-note" });
    this.figure.body.append(this.strip.node, this.note);
    /** @type {{ start: Point, axis: TimelineAxis, pans: boolean } | null} */
    this.drag = null;
    this.pinTimer = 0;
    /** What a double click restores. */
    this.beforeClick = { at: session.state.at, pin: session.state.pin };
    /** @type {TimelinePlot} */
    this.plot;
    session.store.watch(["x", "from", "to", "teardown", "by", ...SELECTION], () => this.draw());
    session.store.watch(["at", "pin"], () => this.drawCursor());
    this.addControls();
    this.bindPointer();
    this.bindKeyboard();
  }

  get axis() {
    return this.plot.geometry.axis;
  }

  draw() {
    const { model, state } = this.session;
    this.plot = new TimelinePlot(new Geometry(this.session, this.figure.width));
    this.figure.node.innerHTML = this.plot.draw();
    this.strip.draw();
    this.drawCursor();
    this.writeNote();
    this.figure.tip.refresh();
    const isInferred = state.by === "category" && model.header.categoriesInferred;
    const forecast = state.change && `, and as predicted with ${state.change}`;
    part(this.section, ".sv-caption").textContent =
      `by ${isInferred ? "inferred " : ""}${state.by}${forecast}`;
  }

  drawCursor() {
    part(this.figure.node, ".sv-cursor").innerHTML = this.plot.drawCursor();
  }

  /** The command for a page of the range in view, which leaves this page alone. */
  rangeCommand() {
    const { header, stops, stopCount } = this.session.model;
    const { axis } = this;
    const from = Math.max(stops.event[axis.stopBefore(axis.from)], 0);
    const last = stops.event[Math.min(axis.stopBefore(axis.to) + 1, stopCount - 1)];
    const to = Math.min(last, header.eventCount - 1);
    return `${header.command} --from ${from} --to ${to} -o ${header.pageStem}.${from}-${to}.html`;
  }

  writeNote() {
    const { header, gaps, stops } = this.session.model;
    if (gaps.stop.length === 0) {
      this.note.replaceChildren(TIMELINE_HELP);
      return;
    }
    const { event } = stops;
    const skipped = gaps.stop.reduce((sum, stop) => sum + event[stop + 1] - event[stop] - 1, 0);
    const merged = ` and merges ${counted(header.mergedAllocations, "allocation")}`;
    this.note.replaceChildren(
      `To stay small, this page skips ${counted(skipped, "event")}` +
        `${header.mergedAllocations > 0 ? merged : ""}. Wherever the cursor stops, totals are exact. `,
      ...(this.axis.isZoomed
        ? ["For a page of just this range: ", element("code", {}, this.rangeCommand())]
        : ["Zoom in to get a command for a page of just that range."]),
    );
  }

  /** Pins the failed request at or before the cursor, or else the first. */
  pinFailure() {
    const { session } = this;
    const { oomStops } = session.model;
    const stop = oomStops.filter((oom) => oom <= session.stop).pop() ?? oomStops[0];
    session.moveTo(stop, { pin: blockOfStop(session.model, stop) });
  }

  /** The cursor does not stay in a part of the run that is no longer drawn. */
  toggleTeardown() {
    const { store, state, model } = this.session;
    const at = state.teardown ? Math.min(state.at, model.header.lastOfWork) : state.at;
    store.set({ teardown: !state.teardown, at, from: 0, to: 0 });
  }

  addControls() {
    const { store, state, model } = this.session;
    const bands = chooser("Bands", model.header.groupings, (by) => store.set({ by }));
    const axes = chooser("X axis", AXES, (x) => this.switchAxis(x));
    const failure = button("Pin the failed request", () => this.pinFailure());
    const reset = button("Reset zoom", () => {
      store.set({ from: 0, to: 0 });
      this.figure.node.focus({ preventScroll: true });
    });
    const teardown = button("Teardown", () => this.toggleTeardown());
    teardown.title = "Draw the events that were recorded while the program shut down";
    teardown.hidden = model.header.lastOfWork < 0;
    failure.hidden = model.oomStops.length === 0;
    bands.node.hidden = model.header.groupings.length < 2;
    axes.node.hidden = !model.header.hasTimes;
    toolsOf(this.section).append(reset, teardown, failure, bands.node, axes.node);
    store.watch(["by", "x", "from", "to", "teardown"], () => {
      teardown.ariaPressed = `${state.teardown}`;
      bands.select.value = state.by;
      axes.select.value = state.x;
      reset.hidden = !this.axis.isZoomed;
    });
  }

  /**
   * Keeps the same events in view.
   * @param {string} x
   */
  switchAxis(x) {
    const { axis } = this;
    const next = new TimelineAxis(this.session.model, { ...this.session.state, x, from: 0, to: 0 });
    const from = next.positions[axis.stopBefore(axis.from)];
    const to = next.positions[axis.stopBefore(axis.to)] + 1;
    this.session.store.set({ x, ...(axis.isZoomed ? next.zoomedTo(from, to) : {}) });
  }

  /**
   * @param {number} factor
   * @param {number} centre the position that stays in place
   */
  zoom(factor, centre) {
    const { axis } = this;
    const from = centre - (centre - axis.from) * factor;
    this.session.store.set(axis.zoomedTo(from, from + (axis.to - axis.from) * factor));
  }

  /**
   * @param {TimelineAxis} axis
   * @param {number} share of the range
   */
  pan(axis, share) {
    this.session.store.set(axis.zoomedTo(axis.positionOf(share), axis.positionOf(1 + share)));
  }

  /** @param {Point} point */
  positionAt(point) {
    return this.axis.positionOf(clamp((point.x - PLOT.left) / this.plot.geometry.columns, 0, 1));
  }

  /** @param {Point} point */
  tipAt(point) {
    if (this.drag) return null;
    const { geometry } = this.plot;
    const hit = timelineHit(this.plot, point);
    return hit ? timelineTip(geometry, hit, point) : completionTip(geometry, point);
  }

  /** @param {Point} point */
  dragTo(point) {
    if (!this.drag) return;
    const { start, axis, pans } = this.drag;
    if (pans) {
      this.pan(axis, (start.x - point.x) / this.plot.geometry.columns);
      return;
    }
    const x = clamp(point.x, PLOT.left, this.plot.geometry.right);
    const brush = part(this.figure.node, ".sv-brush");
    brush.setAttribute("x", `${Math.min(x, start.x)}`);
    brush.setAttribute("width", `${Math.abs(x - start.x)}`);
  }

  /** @param {Point} point */
  drop(point) {
    const { drag, session } = this;
    this.drag = null;
    part(this.figure.node, ".sv-brush").setAttribute("width", "0");
    if (!drag || drag.pans) return;
    if (Math.abs(point.x - drag.start.x) >= SHORTEST_DRAG) {
      const ends = [this.positionAt(drag.start), this.positionAt(point)];
      session.store.set(drag.axis.zoomedTo(Math.min(...ends), Math.max(...ends)));
      return;
    }
    const hit = timelineHit(this.plot, point);
    if (hit) this.click(hit);
  }

  /** @param {import("./pointing.js").TimelineHit} hit */
  click({ stop, block }) {
    const { store, state } = this.session;
    // What was clicked is in view, even if its state began further left.
    this.session.moveTo(stop, { from: state.from, to: state.to });
    clearTimeout(this.pinTimer);
    this.pinTimer = setTimeout(() => store.set({ pin: block }), DOUBLE_CLICK_MS);
  }

  doubleClick() {
    clearTimeout(this.pinTimer);
    this.session.store.set({ ...this.beforeClick, from: 0, to: 0 });
  }

  bindPointer() {
    const { figure } = this;
    const { node } = figure;
    node.addEventListener("pointerdown", (event) => {
      const start = figure.pointOf(event);
      if (event.button !== 0 || !timelineHit(this.plot, start)) return;
      node.setPointerCapture(event.pointerId);
      this.drag = { start, axis: this.axis, pans: event.shiftKey };
    });
    node.addEventListener("pointermove", (event) => {
      if (this.drag) this.dragTo(figure.pointOf(event));
    });
    node.addEventListener("pointerup", (event) => this.drop(figure.pointOf(event)));
    node.addEventListener("pointercancel", () => (this.drag = null));
    node.addEventListener("mousedown", (event) => {
      const { at, pin } = this.session.state;
      if (event.detail === 1) this.beforeClick = { at, pin };
    });
    node.addEventListener("dblclick", () => this.doubleClick());
    node.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.25 : 0.8, this.positionAt(figure.pointOf(event)));
    });
  }

  bindKeyboard() {
    const { session } = this;
    const zoomAtCursor = (/** @type {number} */ factor) => () => {
      const { axis } = this;
      this.zoom(factor, clamp(axis.positions[session.stop], axis.from, axis.to));
    };
    bindKeys(this.figure.node, {
      ArrowLeft: () => session.moveTo(session.stop - 1),
      ArrowRight: () => session.moveTo(session.stop + 1),
      Home: () => session.moveTo(0),
      End: () => session.moveTo(session.model.stopCount - 1),
      "Shift+ArrowLeft": () => this.pan(this.axis, -0.25),
      "Shift+ArrowRight": () => this.pan(this.axis, 0.25),
      "+": zoomAtCursor(0.5),
      "=": zoomAtCursor(0.5),
      "-": zoomAtCursor(2),
      0: () => session.store.set({ from: 0, to: 0 }),
      Enter: () => session.store.set({ pin: blockOfStop(session.model, session.stop) }),
    });
  }
}
