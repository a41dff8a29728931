/* A section's picture: a focusable area that follows the window's width and has a tooltip. */

import { element, onWidthChange, part } from "./dom.js";
import { Tooltip } from "./tooltip.js";

/** @typedef {import("./tooltip.js").Point} Point */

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
    this.body = part(section, ".sv-body");
    this.body.replaceChildren(this.node);
    this.tip = new Tooltip(this.node, tipAt);
    // In a hidden tab there is no width yet.
    this.width = this.node.clientWidth || 900;
    onWidthChange(this.node, (width) => {
      if (width === this.width) return;
      this.width = width;
      redraw();
    });
  }

  /** @param {MouseEvent} event */
  pointOf(event) {
    return this.tip.pointOf(event);
  }
}
