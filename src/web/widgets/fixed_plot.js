/* Fits a plot that C has drawn to the width of its section: the plot stretches, text keeps its size,
   and a legend that has no room at the side goes below. src/render/picture/plot.c marks the plot. */

import { clamp, onWidthChange } from "./dom.js";
import { appendGroup } from "./svg.js";

/** @typedef {{ node: SVGGraphicsElement, box: DOMRect }} Measured */

const NARROWEST_WITH_SIDE_LEGEND = 860;

export class FixedPlot {
  /** @param {HTMLElement} frame the rectangle that marks the plot */
  constructor(frame) {
    const number = (/** @type {string} */ name) => Number(frame.getAttribute(name));
    this.frame = frame;
    this.left = number("x");
    this.top = number("y");
    this.width = number("width");
    this.height = number("height");
    this.svg = /** @type {SVGSVGElement} */ (frame.closest("svg"));
    const { width, height } = this.svg.viewBox.baseVal;
    this.drawn = { width, height };
    this.original = /** @type {SVGGraphicsElement[]} */ ([...this.svg.children]);
    this.shapes = appendGroup(this.svg);
    /** For the script's own drawing, in the coordinates that C used. */
    this.overlay = appendGroup(this.svg);
    this.legend = appendGroup(this.svg);
    /** @type {Measured[]} what moves, but does not stretch */
    this.labels = [];
    this.plotBottom = 0;
    onWidthChange(/** @type {HTMLElement} */ (this.svg.parentElement), (room) => this.fit(room));
  }

  /** Only what is on show can be measured. */
  sortParts() {
    const measured = this.original.splice(0).map((node) => ({ node, box: node.getBBox() }));
    for (const { node, box } of measured) {
      if (box.x > this.left + this.width + 10) {
        this.legend.append(node);
        continue;
      }
      this.plotBottom = Math.max(this.plotBottom, box.y + box.height);
      if (node.matches("text, .sv-point")) {
        this.labels.push({ node: this.svg.appendChild(node), box });
      } else {
        node.setAttribute("vector-effect", "non-scaling-stroke");
        // Crisp edges would drop the spikes that have become thinner than a pixel.
        node.removeAttribute("shape-rendering");
        this.shapes.append(node);
      }
    }
  }

  /**
   * @param {number} scale
   * @param {number} room
   */
  moveLabels(scale, room) {
    let tickEnd = 0;
    for (const { node, box } of this.labels) {
      const anchor = Number(node.getAttribute("x") ?? box.x + box.width / 2);
      const wanted = Math.max(anchor - this.left, 0) * (scale - 1);
      const shift = clamp(wanted, -box.x, room - box.x - box.width);
      const isTick = node.matches(".sv-tick");
      const isCrowded = isTick && box.x + shift < tickEnd;
      const overflows = box.width > Number(node.dataset.room ?? Infinity) * scale;
      if (isTick && !isCrowded) tickEnd = box.x + shift + box.width + 8;
      node.setAttribute("transform", `translate(${shift})`);
      node.setAttribute("visibility", isCrowded || overflows ? "hidden" : "visible");
    }
  }

  /** @param {number} room */
  fit(room) {
    this.sortParts();
    const isBeside = room >= NARROWEST_WITH_SIDE_LEGEND;
    const side = isBeside ? this.drawn.width - this.left - this.width : 4;
    const scale = Math.max(room - this.left - side, 40) / this.width;
    const stretch = `matrix(${scale} 0 0 1 ${this.left * (1 - scale)} 0)`;
    this.shapes.setAttribute("transform", stretch);
    this.overlay.setAttribute("transform", stretch);
    this.moveLabels(scale, room);
    const box = this.legend.getBBox();
    const [dx, dy] = isBeside
      ? [room - this.drawn.width, 0]
      : [-box.x, this.plotBottom + 10 - box.y];
    this.legend.setAttribute("transform", `translate(${dx} ${dy})`);
    const height = Math.ceil(isBeside ? this.drawn.height : box.y + dy + box.height + 4);
    this.svg.setAttribute("viewBox", `0 0 ${room} ${height}`);
    this.svg.setAttribute("width", `${room}`);
    this.svg.setAttribute("height", `${height}`);
    this.svg.classList.add("sv-fitted");
  }

  /**
   * Fades what C drew, so that the overlay stands out.
   * @param {number} opacity
   */
  fade(opacity) {
    for (const node of this.svg.querySelectorAll(":scope > .sv-fill, :scope > g > .sv-fill")) {
      node.setAttribute("opacity", `${opacity}`);
    }
  }

  /**
   * How far across and up the plot a point is, each from 0 to 1, or null outside it.
   * @param {import("./tooltip.js").Point} point
   */
  sharesAt({ x, y }) {
    const origin = this.svg.getBoundingClientRect();
    const { left, bottom, width, height } = this.frame.getBoundingClientRect();
    const across = (origin.left + x - left) / width;
    const up = (bottom - origin.top - y) / height;
    return across >= 0 && across <= 1 && up >= 0 && up <= 1 ? { across, up } : null;
  }
}
