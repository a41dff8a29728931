/* Reads the data that src/render/payload/payload.h describes. */

/**
 * @typedef {object} Payload
 * @property {any} header
 * @property {Record<string, Float64Array>} columns
 */

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new DecompressionStream("deflate");
  const writer = stream.writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Uint8Array(await new Response(stream.readable).arrayBuffer());
}

/**
 * Fills a column, and returns the position after it. Bit operators would stop at 32 bits.
 * @param {Uint8Array} bytes
 * @param {number} start
 * @param {Float64Array} column
 * @param {boolean} isDelta
 */
function readColumn(bytes, start, column, isDelta) {
  let at = start;
  let previous = 0;
  for (let i = 0; i < column.length; i++) {
    let byte = bytes[at++];
    const isNegative = byte & 1;
    let magnitude = (byte & 127) >> 1;
    for (let scale = 64; byte > 127; scale *= 128) {
      byte = bytes[at++];
      magnitude += (byte & 127) * scale;
    }
    column[i] = previous + (isNegative ? -magnitude - 1 : magnitude);
    if (isDelta) previous = column[i];
  }
  return at;
}

/**
 * @param {HTMLElement} script
 * @returns {Promise<Payload>}
 */
export async function readPayload(script) {
  const bytes = await inflate(script.textContent ?? "");
  let at = bytes.indexOf(10) + 1;
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  /** @type {Payload["columns"]} */
  const columns = {};
  for (const [name, count, isDelta] of header.columns) {
    columns[name] = new Float64Array(count);
    at = readColumn(bytes, at, columns[name], isDelta);
  }
  return { header, columns };
}
