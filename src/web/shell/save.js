/* Saves a section's picture as it stands, in the current theme. */

import { button, element, part, toolsOf } from "../widgets/dom.js";

const PNG_SCALE = 2;

/**
 * @param {HTMLElement} section
 * @param {HTMLElement} root
 */
function standalonePicture(section, root) {
  const svg = part(section, ".sv-body svg");
  const copy = /** @type {Element} */ (svg.cloneNode(true));
  const { color, backgroundColor } = getComputedStyle(root);
  copy.setAttribute("color", color);
  copy.insertAdjacentHTML(
    "afterbegin",
    `<rect width="100%" height="100%" fill="${backgroundColor}"/>`,
  );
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
