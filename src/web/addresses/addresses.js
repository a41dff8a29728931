/* Puts the cursor on the address picture, which C has drawn, and lets a click move it. */

import { part } from "../widgets/dom.js";
import { px, svgLine } from "../widgets/svg.js";
import { TimelineAxis } from "../timeline/timeline_axis.js";

/**
 * @param {HTMLElement} section
 * @param {import("../shell/session.js").Session} session
 */
export function addressesView(section, session) {
  const image = part(section, "image");
  const box = ["x", "y", "width", "height"].map((name) => Number(image.getAttribute(name)));
  const [left, top, width, height] = box;
  const axis = new TimelineAxis(session.model, session.store.defaults);
  part(section, "svg").insertAdjacentHTML("beforeend", '<g class="sv-cursor"></g>');
  image.addEventListener("click", (event) => {
    const bounds = image.getBoundingClientRect();
    session.moveTo(axis.stopBefore(axis.positionOf((event.clientX - bounds.left) / bounds.width)));
  });
  session.store.watch(["at"], () => {
    const x = left + axis.shareOf(axis.positions[session.stop]) * width;
    part(section, ".sv-cursor").innerHTML = svgLine(`M${px(x)} ${top}v${height + 5}`);
  });
}
