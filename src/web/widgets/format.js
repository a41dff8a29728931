/* Numbers as the command line writes them. */

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/**
 * @param {number} bytes
 * @returns {[number, string]}
 */
function inBinaryUnit(bytes) {
  let value = bytes;
  let unit = 0;
  for (; Math.abs(value) >= 1023.5; unit++) value /= 1024;
  return [value, SIZE_UNITS[unit]];
}

/** @param {number | null} bytes */
export function sizeText(bytes) {
  if (bytes === null) return "not recorded";
  const [value, unit] = inBinaryUnit(bytes);
  const magnitude = Math.abs(value);
  const decimals = unit === "B" ? 0 : Number(magnitude < 9.995) + Number(magnitude < 99.95);
  return `${value.toFixed(decimals)} ${unit}`;
}

/** @param {number} bytes */
export function changeText(bytes) {
  return (bytes > 0 ? "+" : "") + sizeText(bytes);
}

/**
 * A size on an axis, with just enough decimals to tell it from the next.
 * @param {number} bytes
 * @param {number} step
 */
export function tickText(bytes, step) {
  if (bytes === 0) return "0";
  const [value, unit] = inBinaryUnit(bytes);
  const decimals = Math.max(3, Math.ceil(Math.log10(bytes / value / step)));
  return `${Number(value.toFixed(decimals))} ${unit}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} count */
export function countText(count) {
  return COUNT_FORMAT.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function exactText(bytes) {
  return counted(bytes, "byte");
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percentText(part, whole) {
  const percent = whole === 0 ? 0 : (100 * part) / whole;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${Number(percent.toFixed(percent < 9.95 ? 1 : 0))}%`;
}

/**
 * @param {number} microseconds
 * @param {number} [precision] the smallest difference that must show, in microseconds
 */
export function durationText(microseconds, precision = Infinity) {
  if (microseconds < 1000) return `${Math.round(microseconds)} µs`;
  if (microseconds < 1e6) return `${Number((microseconds / 1e3).toFixed(3))} ms`;
  return `${Number((microseconds / 1e6).toFixed(precision < 1000 ? 6 : 3))} s`;
}

/** @param {number} microseconds */
export function roughDurationText(microseconds) {
  return durationText(Number(microseconds.toPrecision(3)));
}
