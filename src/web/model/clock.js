/* Time as the timeline lays it out, with the pauses of src/view/clock.h cut short. */

/** @typedef {import("./model.js").Header} Header */

/**
 * @param {Header} header
 * @param {number} time
 */
export function positionOfTime({ pauses, pauseWidth }, time) {
  let position = time;
  for (const { from, to } of pauses) {
    if (time <= from) break;
    const passed = Math.min(time, to) - from;
    position -= passed - (passed / (to - from)) * pauseWidth;
  }
  return position;
}

/**
 * @param {Header} header
 * @param {number} position
 */
export function timeOfPosition({ pauses, pauseWidth }, position) {
  let time = position;
  for (const { from, to } of pauses) {
    if (time <= from) break;
    time += Math.min((time - from) / pauseWidth, 1) * (to - from - pauseWidth);
  }
  return time;
}
