/* Many coloured rectangles within a picture. A few become SVG paths. Many become the pixels of a
   canvas, which a browser draws far sooner. */

import { px } from "./svg.js";

/** @typedef {{ color: string, opacity: number }} Paint the colour is "#rrggbb" */

const HEAVY_PATCHES = 4000;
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

export class Patches {
  /** @param {Paint[]} paints those listed first go behind the others */
  constructor(paints) {
    this.paints = paints;
    this.fields = new Float32Array(HEAVY_PATCHES * PATCH_FIELDS);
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
    for (let at = 0; at < this.length; at += PATCH_FIELDS) {
      const [x, y, width, height] = Array.from(this.fields.subarray(at + 1, at + PATCH_FIELDS), px);
      data[this.fields[at]] += `M${x} ${y}h${width}v${height}H${x}z`;
    }
    const paths = this.paints.map(({ color, opacity }, i) =>
      data[i] ? `<path fill="${color}" opacity="${opacity}" d="${data[i]}"/>` : "",
    );
    return paths.join("");
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  pixels(width, height) {
    const { fields } = this;
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const colors = Uint32Array.from(this.paints, pixelOf);
    for (let at = 0; at < this.length; at += PATCH_FIELDS) {
      const color = colors[fields[at]];
      const left = Math.round(fields[at + 1]);
      const right = Math.min(Math.round(fields[at + 1] + fields[at + 3]), width);
      const bottom = Math.round(fields[at + 2] + fields[at + 4]);
      for (let row = Math.round(fields[at + 2]); row < bottom; row++) {
        for (let column = left; column < right; column++) pixels[row * width + column] = color;
      }
    }
    return image;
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
    const size = `width="${width}" height="${height}"`;
    group.innerHTML = `<foreignObject ${size}><canvas ${size}></canvas></foreignObject>`;
    const context = group.querySelector("canvas")?.getContext("2d", { willReadFrequently: true });
    context?.putImageData(this.pixels(width, height), 0, 0);
  }
}
