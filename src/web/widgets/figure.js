/* A section's picture: a focusable area that follows the window's width and has a tooltip. */

import { clamp, element, part } from "./dom.js";

/** @typedef {{ x: number, y: number }} Point */

export class Figure {
  /**
   * @param {HTMLElement} section
   * @param {string} description what it shows, and which keys it takes
   * @param {() => void} redraw called when the width changes
   */
  constructor(section, description, redraw) {
    const attributes = { class: "sv-figure", tabindex: "0", role: "group" };
    this.node = element("div", { ...attributes, "aria-label": description });
    this.tip = element("div", { class: "sv-tip", hidden: "" });
    this.body = part(section, ".sv-body");
    this.body.replaceChildren(this.node, this.tip);
    // In a hidden tab there is no width yet.
    this.width = this.node.clientWidth || 900;
    this.node.addEventListener("pointerleave", () => this.hideTip());
    this.node.addEventListener("blur", () => this.hideTip());
    new ResizeObserver(() => {
      const width = this.node.clientWidth;
      if (width === 0 || width === this.width) return;
      this.width = width;
      requestAnimationFrame(redraw);
    }).observe(this.node);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    const bounds = this.node.getBoundingClientRect();
    return { x: event.clientX - bounds.left, y: event.clientY - bounds.top };
  }

  /**
   * @param {Point} point
   * @param {string[]} lines the first is the title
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

  hideTip() {
    this.tip.hidden = true;
  }
}
