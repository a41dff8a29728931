/* Many coloured rectangles within a picture. A few become SVG paths. Many become the pixels of a
   canvas, which a browser draws far sooner. */

import { element } from "./dom.js";
import { px } from "./svg.js";

/** @typedef {{ color: string, opacity: number }} Paint the colour is "#rrggbb" */

const HEAVY_PATCHES = 3000;
/** A patch is its paint's index, x, y, width and height. */
const PATCH_FIELDS = 5;

/**
 * The four bytes of a pixel, as one number.
 * @param {Paint} paint
 */
function pixelOf({ color, opacity }) {
  const channels = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, Math.round(opacity * 255)).buffer)[0];
}

/**
 * Math.round() for a coordinate, as an integer, which is quicker to index with.
 * @param {number} value
 */
function nearest(value) {
  return (value + 0.5) | 0;
}

/** One serves a view for all its drawings, since fresh buffers cost more than filling them does. */
export class Patches {
  constructor() {
    /** @type {Paint[]} */
    this.paints = [];
    this.fields = new Float32Array(HEAVY_PATCHES * PATCH_FIELDS);
    this.length = 0;
    this.canvas = element("canvas", { width: "1", height: "1" });
    this.image = new ImageData(1, 1);
  }

  /** @param {Paint[]} paints those listed first go behind the others */
  begin(paints) {
    this.paints = paints;
    this.length = 0;
  }

  /**
   * @param {number} paint
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  add(paint, x, y, width, height) {
    if (width < 0.05) return;
    if (this.length === this.fields.length) {
      const larger = new Float32Array(this.length * 4);
      larger.set(this.fields);
      this.fields = larger;
    }
    const { fields, length } = this;
    fields[length] = paint;
    fields[length + 1] = x;
    fields[length + 2] = y;
    fields[length + 3] = width;
    fields[length + 4] = height;
    this.length += PATCH_FIELDS;
  }

  paths() {
    const data = this.paints.map(() => "");
    const { fields } = this;
    for (let at = 0; at < this.length; at += PATCH_FIELDS) {
      const x = px(fields[at + 1]);
      const size = `h${px(fields[at + 3])}v${px(fields[at + 4])}`;
      data[fields[at]] += `M${x} ${px(fields[at + 2])}${size}H${x}z`;
    }
    const paths = this.paints.map(({ color, opacity }, i) =>
      data[i] ? `<path fill="${color}" opacity="${opacity}" d="${data[i]}"/>` : "",
    );
    return paths.join("");
  }

  fillImage() {
    const { fields } = this;
    const { width, data } = this.image;
    const pixels = new Uint32Array(data.buffer).fill(0);
    const colors = Uint32Array.from(this.paints, pixelOf);
    for (let at = 0; at < this.length; at += PATCH_FIELDS) {
      const color = colors[fields[at]];
      const left = nearest(fields[at + 1]);
      const right = Math.min(nearest(fields[at + 1] + fields[at + 3]), width);
      const bottom = nearest(fields[at + 2] + fields[at + 4]);
      for (let row = nearest(fields[at + 2]); row < bottom; row++) {
        for (let column = left; column < right; column++) pixels[row * width + column] = color;
      }
    }
  }

  /**
   * Fills an SVG group with them.
   * @param {Element} group
   * @param {number} width they lie within this
   * @param {number} height
   */
  drawInto(group, width, height) {
    if (this.length <= HEAVY_PATCHES * PATCH_FIELDS) {
      group.innerHTML = this.paths();
      return;
    }
    if (this.image.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      Object.assign(this.canvas, { width, height });
    }
    this.fillImage();
    this.canvas.getContext("2d", { willReadFrequently: true })?.putImageData(this.image, 0, 0);
    group.innerHTML = `<foreignObject width="${width}" height="${height}"/>`;
    group.firstElementChild?.append(this.canvas);
  }
}
