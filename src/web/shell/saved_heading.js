/* The words above a saved picture, from which a stranger can tell the finding. They are those of
   src/render/picture/heading.c, read from the page. */

import { part, parts } from "../widgets/dom.js";
import { BOLD, FAINT, fitName, fitText, svgLine, svgText, textWidth } from "../widgets/svg.js";

/** @typedef {{ text: string, size: number, look: string }} Paragraph */

const BASE_FONT_SIZE = 12;
const PARAGRAPH_GAP = 6;
/** Against the width of plain text. */
const BOLD_WIDTH = 1.12;

/**
 * A word longer than a line is cut.
 * @param {string} text
 * @param {number} room in characters
 */
function wrapWords(text, room) {
  const line = new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S{${room}}`, "gu");
  return text.match(line) ?? [];
}

/**
 * What the first screen says: the headline, the first action and any warnings. Then what the section
 * says beside its picture.
 * @param {HTMLElement} section
 * @param {HTMLElement} panel
 * @param {HTMLElement} root
 * @returns {Paragraph[]}
 */
function findingParagraphs(section, panel, root) {
  /** @type {(nodes: HTMLElement[], size: number, look?: string) => Paragraph[]} */
  const read = (nodes, size, look = "") =>
    nodes.map((node) => ({ text: node.textContent ?? "", size, look }));
  const advice = parts(panel, ".sv-advice").find((box) => !box.closest("section"));
  return [
    ...read(parts(root, "h1[data-chosen]"), 20, BOLD),
    ...read(parts(panel, ".sv-headline"), 17, BOLD),
    ...read(advice ? parts(advice, ".sv-action") : [], 13),
    ...read(advice ? parts(advice, ".sv-paste") : [], 13, 'font-family="ui-monospace,monospace"'),
    ...read(parts(panel, ".sv-warning, .sv-evidence, :scope > .sv-note:not(.sv-names-hint)"), 13),
    ...read(parts(section, ".sv-totals, .sv-forecast-note:not([hidden]) p"), 13),
  ];
}

/**
 * What is drawn, and of which file.
 * @param {HTMLElement} section
 * @param {HTMLElement} panel
 * @param {number} y
 * @param {number} width
 */
function drawCaption(section, panel, y, width) {
  const words = [part(section, "h2"), part(section, ".sv-caption")].map((node) => node.textContent);
  const caption = fitText(words.filter(Boolean).join(", "), width / BOLD_WIDTH);
  const selected = panel.querySelector(".sv-selected")?.getAttribute("data-selected");
  const subject = `${panel.dataset.subject}${selected ? `; highlighted: ${selected}` : ""}`;
  return (
    svgLine(`M0 ${y}H${width}`, 'opacity="0.2"') +
    svgText(0, y + 18, caption, BOLD) +
    svgText(0, y + 35, fitName(subject, width), FAINT)
  );
}

/**
 * It ends at y = 0, where the picture starts.
 * @param {HTMLElement} section
 * @param {HTMLElement} root
 * @param {number} width
 */
export function savedHeading(section, root, width) {
  const panel = /** @type {HTMLElement} */ (section.closest(".sv-panel"));
  let markup = "";
  let y = 0;
  for (const { text, size, look } of findingParagraphs(section, panel, root)) {
    const letter = ((textWidth("n") * size) / BASE_FONT_SIZE) * (look ? BOLD_WIDTH : 1);
    for (const line of wrapWords(text, Math.max(Math.floor(width / letter), 1))) {
      markup += svgText(0, y + size, line, `font-size="${size}" ${look}`);
      y += Math.round(size * 1.35);
    }
    y += PARAGRAPH_GAP;
  }
  markup += drawCaption(section, panel, y + PARAGRAPH_GAP / 2, width);
  const height = y + 50;
  return { markup: `<g transform="translate(0 ${-height})">${markup}</g>`, height };
}
