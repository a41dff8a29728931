/* Saves a section's picture as it stands, in the current theme and under the headline. */

import { button, element, part, toolsOf } from "../widgets/dom.js";
import { svgRect } from "../widgets/svg.js";
import { savedHeading } from "./saved_heading.js";

const PNG_SCALE = 2;
const SAVED_MARGIN = 20;

/**
 * A copy in which each canvas has become an image, which a file can hold.
 * @param {HTMLElement} svg
 */
function copyWithImages(svg) {
  const copy = /** @type {Element} */ (svg.cloneNode(true));
  const holders = copy.querySelectorAll("foreignObject");
  svg.querySelectorAll("canvas").forEach((canvas, i) => {
    const size = `width="${canvas.width}" height="${canvas.height}"`;
    holders[i].outerHTML = `<image ${size} href="${canvas.toDataURL()}"/>`;
  });
  return copy;
}

/**
 * @param {HTMLElement} section
 * @param {HTMLElement} root
 */
function standalonePicture(section, root) {
  const copy = copyWithImages(part(section, ".sv-body svg"));
  const [ownWidth, ownHeight] = ["width", "height"].map((name) => Number(copy.getAttribute(name)));
  const heading = savedHeading(section, root, ownWidth);
  const [x, y] = [-SAVED_MARGIN, -SAVED_MARGIN - heading.height];
  const [width, height] = [ownWidth - x + SAVED_MARGIN, ownHeight - y + SAVED_MARGIN];
  const { color, backgroundColor } = getComputedStyle(root);
  const attributes = { color, width, height, viewBox: `${x} ${y} ${width} ${height}` };
  for (const [name, value] of Object.entries(attributes)) copy.setAttribute(name, `${value}`);
  // The page's styles do not travel with the picture.
  const edge = `paint-order:stroke;stroke:${backgroundColor};stroke-width:3px;stroke-linejoin:round`;
  const halo = `<style>.sv-halo{${edge}}</style>`;
  const paper = svgRect(x, y, width, height, `fill="${backgroundColor}"`);
  copy.insertAdjacentHTML("afterbegin", halo + paper + heading.markup);
  return new XMLSerializer().serializeToString(copy);
}

/**
 * @param {string} markup
 * @returns {Promise<Blob | null>}
 */
async function rasterise(markup) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = element("canvas");
  canvas.width = image.width * PNG_SCALE;
  canvas.height = image.height * PNG_SCALE;
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/**
 * @param {Blob | null} blob
 * @param {string} name
 */
function download(blob, name) {
  if (!blob) return;
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

/**
 * @param {HTMLElement} section
 * @param {HTMLElement} root
 */
export function addSaveButtons(section, root) {
  const name = (part(section, "h2").textContent ?? "").toLowerCase().replaceAll(" ", "-");
  const markup = () => standalonePicture(section, root);
  const saveSvg = () => download(new Blob([markup()], { type: "image/svg+xml" }), `${name}.svg`);
  const savePng = async () => download(await rasterise(markup()), `${name}.png`);
  const buttons = [button("PNG", savePng, "Save as PNG"), button("SVG", saveSvg, "Save as SVG")];
  toolsOf(section).append(element("span", { class: "sv-group" }, ...buttons));
}
