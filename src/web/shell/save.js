/* Saves a section's picture as it stands, in the current theme and under a title. */

import { button, element, part, toolsOf } from "../widgets/dom.js";
import { BOLD, FAINT, fitName, fitText, svgRect, svgText } from "../widgets/svg.js";

const PNG_SCALE = 2;
const SAVED_MARGIN = 20;
const SAVED_TITLE_HEIGHT = 46;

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
 * @param {number} width
 */
function savedTitle(section, root, width) {
  const textOf = (/** @type {HTMLElement} */ node) => node.textContent ?? "";
  const title = [part(section, "h2"), part(section, ".sv-caption")].map(textOf).filter(Boolean);
  const panel = /** @type {HTMLElement} */ (section.closest(".sv-panel"));
  const subject = panel.dataset.subject ?? textOf(part(root, "h1"));
  const selected = panel.querySelector(".sv-selected")?.getAttribute("data-selected");
  const detail = selected ? `${subject}; highlighted: ${selected}` : subject;
  return (
    svgText(0, -30, fitText(title.join(", "), width / 1.25), `${BOLD} font-size="15"`) +
    svgText(0, -12, fitName(detail, width), FAINT)
  );
}

/**
 * @param {HTMLElement} section
 * @param {HTMLElement} root
 */
function standalonePicture(section, root) {
  const copy = copyWithImages(part(section, ".sv-body svg"));
  const [ownWidth, ownHeight] = ["width", "height"].map((name) => Number(copy.getAttribute(name)));
  const [x, y] = [-SAVED_MARGIN, -SAVED_MARGIN - SAVED_TITLE_HEIGHT];
  const [width, height] = [ownWidth - x + SAVED_MARGIN, ownHeight - y + SAVED_MARGIN];
  const { color, backgroundColor } = getComputedStyle(root);
  const attributes = { color, width, height, viewBox: `${x} ${y} ${width} ${height}` };
  for (const [name, value] of Object.entries(attributes)) copy.setAttribute(name, `${value}`);
  const paper = svgRect(x, y, width, height, `fill="${backgroundColor}"`);
  copy.insertAdjacentHTML("afterbegin", paper + savedTitle(section, root, ownWidth));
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
