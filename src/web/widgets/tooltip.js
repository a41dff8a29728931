/* The tooltip of a picture, which follows the pointer. */

import { clamp, element } from "./dom.js";

/** @typedef {{ x: number, y: number }} Point from the picture's top left corner */

export class Tooltip {
  /**
   * @param {HTMLElement | SVGElement} picture it lies at the top of a section's body
   * @param {(point: Point) => string[] | null} linesAt the first line is the title
   */
  constructor(picture, linesAt) {
    this.picture = picture;
    this.linesAt = linesAt;
    this.node = element("div", { class: "sv-tip", hidden: "" });
    /** @type {Point | null} */
    this.pointer = null;
    picture.after(this.node);
    picture.addEventListener("pointermove", (event) =>
      this.point(this.pointOf(/** @type {PointerEvent} */ (event))),
    );
    picture.addEventListener("pointerleave", () => this.point(null));
    picture.addEventListener("blur", () => this.refresh());
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    const bounds = this.picture.getBoundingClientRect();
    // A click has whole coordinates, and must find what the tooltip has just named.
    const [x, y] = [event.clientX, event.clientY].map(Math.floor);
    return { x: x - bounds.left, y: y - bounds.top };
  }

  /** @param {Point | null} pointer */
  point(pointer) {
    this.pointer = pointer;
    this.refresh();
  }

  /** Call it after drawing, since a pointer that has not moved may now be over something else. */
  refresh() {
    const lines = this.pointer && this.linesAt(this.pointer);
    if (this.pointer && lines) this.show(this.pointer, lines);
    else this.node.hidden = true;
  }

  /**
   * @param {Point} point
   * @param {string[]} lines
   */
  show(point, [title, ...rest]) {
    const { node } = this;
    const details = rest.map((line) => element("div", {}, line));
    node.replaceChildren(element("strong", {}, title), ...details);
    node.hidden = false;
    node.style.left = "0";
    const [width, room] = [node.offsetWidth, this.picture.clientWidth];
    const left = point.x + 16 + width < room ? point.x + 16 : point.x - 16 - width;
    node.style.left = `${clamp(left, 0, room)}px`;
    node.style.top = `${point.y + 14}px`;
  }
}
