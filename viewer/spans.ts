/** How many of the sorted numbers are at most `value`. */
export function countUpTo(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

const BLOCK = 512;
export const NEVER = 2 ** 30;

/** The things that stay in one place for a span of steps. Any step can be asked about quickly. */
export class Spans {
  readonly ids: number[] = [];
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  private readonly departures: number[] = [];
  private readonly stillOpen: number[] = [];
  private readonly lastDeparture: number[] = [];

  /** Returns the slot to give to `close`. Both are called in the order of the steps. */
  open(id: number, step: number): number {
    const slot = this.ids.push(id) - 1;
    this.starts.push(step);
    this.ends.push(NEVER);
    if (slot % BLOCK === 0) {
      this.stillOpen.push(0);
      this.lastDeparture.push(0);
    }
    this.stillOpen[Math.floor(slot / BLOCK)]++;
    return slot;
  }

  close(slot: number, step: number): void {
    const block = Math.floor(slot / BLOCK);
    this.ends[slot] = this.lastDeparture[block] = step;
    this.stillOpen[block]--;
    this.departures.push(step);
  }

  /** How many are there at `step`, and the first few. */
  at(step: number, most: number): { ids: number[]; count: number } {
    const arrived = countUpTo(this.starts, step);
    const count = arrived - countUpTo(this.departures, step);
    const ids: number[] = [];
    for (let slot = 0; slot < arrived && ids.length < Math.min(most, count); slot++) {
      const block = slot / BLOCK;
      if (slot % BLOCK === 0 && !this.stillOpen[block] && this.lastDeparture[block] <= step) slot += BLOCK - 1;
      else if (this.ends[slot] > step) ids.push(this.ids[slot]);
    }
    return { ids, count };
  }
}
