/* The interactive timeline: its controls, and what the pointer and the keys do. */

import { bindKeys, button, chooser, clamp, element, part, toolsOf } from "../widgets/dom.js";
import { Figure } from "../widgets/figure.js";
import { counted, durationText, sizeText } from "../widgets/format.js";
import { siteOfBlock, stopName } from "../model/queries.js";
import { AXES, GROUPINGS } from "../shell/session.js";
import { TimelineAxis } from "./timeline_axis.js";
import { overviewStrip } from "./timeline_overview.js";
import { PLOT, TimelinePlot } from "./timeline_plot.js";

/** @typedef {import("../widgets/figure.js").Point} Point */

const TIMELINE_HELP =
  "Drag to zoom, Shift-drag to pan, click to move the cursor and pin an allocation. " +
  "Keys: ← → step, + − zoom, Shift ← → pan, 0 reset, Enter pins this event's block.";
const SHORTEST_DRAG = 5;

export class TimelineView {
  /**
   * @param {HTMLElement} section
   * @param {import("../shell/session.js").Session} session
   * @param {(stop: number) => number} blockOfStop
   */
  constructor(section, session, blockOfStop) {
    this.session = session;
    this.section = section;
    this.figure = new Figure(section, `Timeline. ${TIMELINE_HELP}`, () => this.draw());
    this.strip = overviewStrip(session, () => this.plot);
    this.note = element("p", { class: "sv-note" });
    this.figure.body.append(this.strip.node, this.note);
    /** @type {{ start: Point, axis: TimelineAxis, pans: boolean } | null} */
    this.drag = null;
    /** @type {TimelinePlot} */
    this.plot;
    session.store.watch(["x", "from", "to", "by", "q"], () => this.draw());
    session.store.watch(["at", "pin"], () => this.drawCursor());
    this.addControls();
    this.bindPointer();
    this.bindKeyboard(blockOfStop);
  }

  draw() {
    const { model, state } = this.session;
    this.plot = new TimelinePlot(this.session, this.figure.width);
    this.figure.node.innerHTML = this.plot.draw();
    this.strip.draw();
    this.drawCursor();
    this.writeNote();
    const isInferred = state.by === "category" && model.header.categoriesInferred;
    part(this.section, ".sv-caption").textContent =
      `by ${isInferred ? "inferred " : ""}${state.by}`;
  }

  drawCursor() {
    part(this.figure.node, ".sv-cursor").innerHTML = this.plot.drawCursor();
  }

  writeNote() {
    const { header, stops, stopCount } = this.session.model;
    const { axis } = this.plot;
    this.note.replaceChildren(TIMELINE_HELP);
    if (header.mergedAllocations === 0) return;
    const from = Math.max(stops.event[axis.stopBefore(axis.from)], 0);
    const to = stops.event[Math.min(axis.stopBefore(axis.to) + 1, stopCount - 1)];
    const command = element("code", {}, `${header.command} --from ${from} --to ${to}`);
    this.note.replaceChildren(
      `To keep this page small, ${counted(header.mergedAllocations, "lesser allocation")} are ` +
        "merged, and the cursor and the event list skip their events. Totals stay exact. ",
      ...(axis.isZoomed
        ? ["For this range in full: ", command]
        : ["Zoom in to get a command that shows a range in full."]),
    );
  }

  addControls() {
    const { store, state, model } = this.session;
    const bands = chooser("Bands", GROUPINGS, (by) => store.set({ by }));
    const axes = chooser("X axis", AXES, (x) => this.switchAxis(x));
    const reset = button("Reset zoom", () => store.set({ from: 0, to: 0 }));
    axes.node.hidden = !model.header.hasTimes;
    toolsOf(this.section).append(reset, bands.node, axes.node);
    store.watch(["by", "x", "from", "to"], () => {
      bands.select.value = state.by;
      axes.select.value = state.x;
      reset.hidden = !this.plot.axis.isZoomed;
    });
  }

  /**
   * Keeps the same events in view.
   * @param {string} x
   */
  switchAxis(x) {
    const { axis } = this.plot;
    const next = new TimelineAxis(this.session.model, { x, from: 0, to: 0 });
    const from = next.positions[axis.stopBefore(axis.from)];
    const to = next.positions[axis.stopBefore(axis.to)] + 1;
    this.session.store.set({ x, ...(axis.isZoomed ? next.zoomedTo(from, to) : {}) });
  }

  /**
   * @param {number} factor
   * @param {number} centre the position that stays in place
   */
  zoom(factor, centre) {
    const { axis } = this.plot;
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
    return this.plot.axis.positionOf(clamp((point.x - PLOT.left) / this.plot.columns, 0, 1));
  }

  /**
   * What is under the pointer, or null outside the plot.
   * @param {Point} point
   */
  hit(point) {
    const { stack, columns } = this.plot;
    const column = Math.floor(point.x - PLOT.left);
    if (column < 0 || column >= columns || point.y > this.plot.plotBottom) return null;
    return { column, stop: stack.stops[column], ...stack.find(column, this.plot.bytesAt(point.y)) };
  }

  /** @param {Point} point */
  hover(point) {
    const { model } = this.session;
    const hit = this.hit(point);
    if (!hit) return this.figure.hideTip();
    const time = model.header.hasTimes ? `, ${durationText(model.stops.time[hit.stop])}` : "";
    const lines = [
      `${sizeText(model.totals.allocated[hit.stop])} allocated`,
      `at ${stopName(model, hit.stop)}${time}`,
    ];
    if (hit.layer?.block === -1) {
      const bytes = hit.layer.tops[hit.column] - hit.layer.bottoms[hit.column];
      lines.push(`${hit.layer.name}: ${sizeText(bytes)}`);
    }
    if (hit.block >= 0) {
      lines.push(
        `${sizeText(model.blocks.size[hit.block])} block, ${siteOfBlock(model, hit.block)}`,
      );
    }
    const ranges = this.plot
      .rangesInView()
      .filter((r) => r.left - 1 <= point.x && point.x <= r.right + 2);
    return this.figure.showTip(point, [...lines, ...ranges.slice(-3).map((r) => `in ${r.name}`)]);
  }

  /** @param {Point} point */
  dragTo(point) {
    if (!this.drag) return;
    const { start, axis, pans } = this.drag;
    this.figure.hideTip();
    if (pans) {
      this.pan(axis, (start.x - point.x) / this.plot.columns);
      return;
    }
    const x = clamp(point.x, PLOT.left, this.plot.right);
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
    const hit = this.hit(point);
    if (hit) session.moveTo(hit.stop, { pin: hit.block });
  }

  bindPointer() {
    const { figure } = this;
    const { node } = figure;
    node.addEventListener("pointerdown", (event) => {
      const start = figure.pointOf(event);
      if (event.button !== 0 || !this.hit(start)) return;
      node.setPointerCapture(event.pointerId);
      this.drag = { start, axis: this.plot.axis, pans: event.shiftKey };
    });
    node.addEventListener("pointermove", (event) => {
      if (this.drag) this.dragTo(figure.pointOf(event));
      else this.hover(figure.pointOf(event));
    });
    node.addEventListener("pointerup", (event) => this.drop(figure.pointOf(event)));
    node.addEventListener("pointercancel", () => (this.drag = null));
    node.addEventListener("dblclick", () => this.session.store.set({ from: 0, to: 0 }));
    node.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.25 : 0.8, this.positionAt(figure.pointOf(event)));
    });
  }

  /** @param {(stop: number) => number} blockOfStop */
  bindKeyboard(blockOfStop) {
    const { session } = this;
    const zoomAtCursor = (/** @type {number} */ factor) => () => {
      const { axis } = this.plot;
      this.zoom(factor, clamp(axis.positions[session.stop], axis.from, axis.to));
    };
    bindKeys(this.figure.node, {
      ArrowLeft: () => session.moveTo(session.stop - 1),
      ArrowRight: () => session.moveTo(session.stop + 1),
      Home: () => session.moveTo(0),
      End: () => session.moveTo(session.model.stopCount - 1),
      "Shift+ArrowLeft": () => this.pan(this.plot.axis, -0.25),
      "Shift+ArrowRight": () => this.pan(this.plot.axis, 0.25),
      "+": zoomAtCursor(0.5),
      "=": zoomAtCursor(0.5),
      "-": zoomAtCursor(2),
      0: () => session.store.set({ from: 0, to: 0 }),
      Enter: () => session.store.set({ pin: blockOfStop(session.stop) }),
      Escape: () => session.store.set({ pin: -1 }),
    });
  }
}
