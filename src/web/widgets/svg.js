/* Pictures are built as markup, which is far quicker than node by node. Text enters only through
   svgText(), which escapes it. */

export const LINE_HEIGHT = 19;
export const FAINT = 'opacity="0.72"';
export const BOLD = 'font-weight="600"';
/** For text over shapes. */
export const HALO = 'class="sv-halo"';
export const ALIGN_END = 'text-anchor="end"';
export const ALIGN_MIDDLE = 'text-anchor="middle"';
/** The opacity of whatever is not selected. */
export const DIMMED = 0.22;
export const FREE_OPACITY = 0.2;
export const OOM_COLOR = "#e23c48";

const CHARACTER_WIDTH = 6.9;

/** @typedef {{ name: string, color: string, opacity?: number }} LegendItem */

/** @param {number} value */
export function px(value) {
  return Math.round(value * 10) / 10;
}

/** @param {string} text */
export function textWidth(text) {
  return text.length * CHARACTER_WIDTH;
}

/**
 * The text cut to a width, or "" if too little would be left.
 * @param {string} text
 * @param {number} width
 */
export function fitText(text, width) {
  const room = Math.floor(width / CHARACTER_WIDTH);
  if (text.length <= room) return text;
  return room < 4 ? "" : `${[...text].slice(0, room - 1).join("")}…`;
}

/**
 * A name cut in its middle, since sites and pools differ mostly at their ends.
 * @param {string} name
 * @param {number} width
 */
export function fitName(name, width) {
  const characters = [...name];
  const room = Math.floor(width / CHARACTER_WIDTH);
  if (characters.length <= room || room < 4) return fitText(name, width);
  const head = Math.floor((room - 1) / 3);
  return `${characters.slice(0, head).join("")}…${characters.slice(head + 1 - room).join("")}`;
}

/** @param {Element} parent */
export function appendGroup(parent) {
  parent.insertAdjacentHTML("beforeend", "<g></g>");
  return /** @type {SVGGElement} */ (parent.lastElementChild);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} text
 * @param {string} [attributes]
 */
export function svgText(x, y, text, attributes = "") {
  const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return text ? `<text x="${px(x)}" y="${px(y)}" ${attributes}>${escaped}</text>` : "";
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 * @param {string} attributes
 */
export function svgRect(x, y, width, height, attributes) {
  const size = `width="${px(Math.max(width, 0))}" height="${px(Math.max(height, 0))}"`;
  return `<rect x="${px(x)}" y="${px(y)}" ${size} ${attributes}/>`;
}

/**
 * @param {string} path
 * @param {string} [attributes]
 */
export function svgLine(path, attributes = "") {
  return `<path fill="none" stroke="currentColor" ${attributes} d="${path}"/>`;
}

/**
 * @param {number} x
 * @param {number} y the text's baseline
 * @param {LegendItem} item
 */
export function swatch(x, y, { color, opacity = 1 }) {
  return svgRect(x, y - 10, 11, 11, `rx="2" fill="${color}" opacity="${opacity}"`);
}

/**
 * Flows the items across the top of a picture.
 * @param {LegendItem[]} items
 * @param {number} width
 */
export function legendRows(items, width) {
  let markup = "";
  let x = 0;
  let y = LINE_HEIGHT;
  for (const item of items) {
    const name = fitName(item.name, Math.min(300, width - 20));
    const itemWidth = textWidth(name) + 38;
    if (x > 0 && x + itemWidth > width) {
      x = 0;
      y += LINE_HEIGHT;
    }
    markup += swatch(x, y - 5, item) + svgText(x + 16, y - 5, name);
    x += itemWidth;
  }
  return { markup, height: y + 6 };
}

/**
 * @param {number} width
 * @param {number} height
 * @param {string} content
 */
export function svgPicture(width, height, content) {
  const size = `viewBox="0 0 ${width} ${height}" width="${width}" height="${height}"`;
  const font = 'font-family="system-ui,sans-serif" font-size="12"';
  return `<svg ${size} fill="currentColor" ${font}>${content}</svg>`;
}
