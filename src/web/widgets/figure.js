/* A section's picture: a focusable area that follows the window's width and has a tooltip. */

import { clamp, element, onWidthChange, part } from "./dom.js";

/** @typedef {{ x: number, y: number }} Point */

/**
 * @typedef {object} FigureContent
 * @property {string} description what it shows, and which keys it takes
 * @property {() => void} redraw called when the width changes
 * @property {(point: Point) => string[] | null} tipAt the first line is the title
 */

export class Figure {
  /**
   * @param {HTMLElement} section
   * @param {FigureContent} content
   */
  constructor(section, { description, redraw, tipAt }) {
    const attributes = { class: "sv-figure", tabindex: "0", role: "group" };
    this.node = element("div", { ...attributes, "aria-label": description });
    this.tip = element("div", { class: "sv-tip", hidden: "" });
    this.tipAt = tipAt;
    /** @type {Point | null} */
    this.pointer = null;
    this.body = part(section, ".sv-body");
    this.body.replaceChildren(this.node, this.tip);
    // In a hidden tab there is no width yet.
    this.width = this.node.clientWidth || 900;
    this.node.addEventListener("pointermove", (event) => this.point(this.pointOf(event)));
    this.node.addEventListener("pointerleave", () => this.point(null));
    this.node.addEventListener("blur", () => this.refreshTip());
    onWidthChange(this.node, (width) => {
      if (width === this.width) return;
      this.width = width;
      redraw();
    });
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    const bounds = this.node.getBoundingClientRect();
    return { x: event.clientX - bounds.left, y: event.clientY - bounds.top };
  }

  /** @param {Point | null} pointer */
  point(pointer) {
    this.pointer = pointer;
    this.refreshTip();
  }

  /** Call it after drawing, since a pointer that has not moved may now be over something else. */
  refreshTip() {
    const lines = this.pointer && this.tipAt(this.pointer);
    if (this.pointer && lines) this.showTip(this.pointer, lines);
    else this.tip.hidden = true;
  }

  /**
   * @param {Point} point
   * @param {string[]} lines
   */
  showTip(point, [title, ...rest]) {
    const details = rest.map((line) => element("div", {}, line));
    this.tip.replaceChildren(element("strong", {}, title), ...details);
    this.tip.hidden = false;
    this.tip.style.left = "0";
    const width = this.tip.offsetWidth;
    const left = point.x + 16 + width < this.width ? point.x + 16 : point.x - 16 - width;
    this.tip.style.left = `${clamp(left, 0, this.width)}px`;
    this.tip.style.top = `${point.y + 14}px`;
  }
}
