/* The addresses that any segment ever covered, laid end to end as the address picture has them. */

import { addressDistance } from "../model/queries.js";
import { orderByAddress } from "../segments/layout.js";

export class AddressSpace {
  /** @param {import("../model/model.js").Model} model */
  constructor(model) {
    const { spans, addresses } = model;
    const starts = orderByAddress(model, spans.address);
    const below = new Float64Array(addresses.low.length);
    let ahead = 0;
    for (let address = 0, next = 0; address < below.length; address++) {
      if (address > 0) {
        const covered = Math.min(ahead, addressDistance(model, address - 1, address));
        below[address] = below[address - 1] + covered;
        ahead -= covered;
      }
      for (; spans.address[starts[next]] === address; next++) {
        ahead = Math.max(ahead, spans.size[starts[next]]);
      }
    }
    this.model = model;
    /** For each address, the covered bytes below it. */
    this.below = below;
    this.total = below[below.length - 1] + ahead;
  }

  /**
   * The block and the segment that lie at a height at one stop; each is -1 if there is none.
   * @param {number} stop
   * @param {number} share of the picture's height, from the bottom
   */
  find(stop, share) {
    const { blocks, spans } = this.model;
    const offset = share * this.total;
    /** @type {(address: number, size: number) => boolean} */
    const covers = (address, size) =>
      this.below[address] <= offset && offset < this.below[address] + size;
    const block = blocks.address.findIndex(
      (at, i) => blocks.born[i] <= stop && stop < blocks.released[i] && covers(at, blocks.size[i]),
    );
    const span = spans.address.findIndex(
      (at, i) => spans.born[i] <= stop && stop < spans.freed[i] && covers(at, spans.size[i]),
    );
    return { block, span };
  }
}
