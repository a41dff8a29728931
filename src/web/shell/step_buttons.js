/* The buttons that go from step to step. */

import { periodAt, periodName } from "../model/periods.js";
import { lowerBound } from "../model/queries.js";
import { TimelineAxis } from "../timeline/axis.js";
import { button, element } from "../widgets/dom.js";

/** @typedef {import("./session.js").Session} Session */

/**
 * The nearest step in one direction that the cursor can stop in, and its highest stop.
 * @param {Session} session
 * @param {1 | -1} direction
 */
function neighbouringStep({ model, state, stop }, direction) {
  const { steps, stops } = model;
  const begun = lowerBound(steps.event, stops.event[stop] + 1);
  const isInStep = periodAt(steps, stops.event[stop]) >= 0;
  let step = direction > 0 ? begun : begun - 1 - Number(isInStep);
  for (; step >= 0 && step < steps.event.length; step += direction) {
    const first = lowerBound(stops.event, steps.event[step]);
    const end = lowerBound(stops.event, steps.event[step] + steps.events[step]);
    if (first < end)
      return { step, stop: new TimelineAxis(model, state).highestStop(first, end - 1) };
  }
  return null;
}

/**
 * @param {Session} session
 * @param {number} step
 */
function zoomOfStep({ model, state }, step) {
  const axis = new TimelineAxis(model, state);
  return axis.zoomedTo(...axis.rangeOfPeriod(model.steps, step));
}

/** @param {Session} session */
export function stepButtons(session) {
  const { model, store, state } = session;
  const current = () => periodAt(model.steps, model.stops.event[session.stop]);
  const isZoomedToStep = () => {
    const { from, to } = current() < 0 ? { from: 0, to: 0 } : zoomOfStep(session, current());
    return to > from && from === state.from && to === state.to;
  };
  const go = (/** @type {1 | -1} */ direction) => () => {
    const target = neighbouringStep(session, direction);
    if (target)
      session.moveTo(target.stop, isZoomedToStep() ? zoomOfStep(session, target.step) : {});
  };
  const toggleZoom = () => {
    if (current() < 0) return;
    store.set(isZoomedToStep() ? { from: 0, to: 0 } : zoomOfStep(session, current()));
  };
  const earlier = button("‹", go(-1), "Peak of the previous step");
  const later = button("›", go(1), "Peak of the next step");
  const name = button("", toggleZoom);
  name.title = "Zoom to this step";
  name.className = "sv-step-name";
  // A disabled button would lose the focus.
  store.watch(["at", "from", "to", "x"], () => {
    const { steps } = model;
    const event = model.stops.event[session.stop];
    name.textContent = periodName(model, steps, current()) || "no step";
    name.ariaPressed = `${isZoomedToStep()}`;
    name.ariaDisabled = `${current() < 0}`;
    earlier.ariaDisabled = `${event < steps.event[0] + steps.events[0]}`;
    later.ariaDisabled = `${event >= steps.event[steps.event.length - 1]}`;
  });
  return element("span", { class: "sv-group" }, earlier, name, later);
}
