/** A seeded source of choices (mulberry32). */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed + 1, 0x9e3779b9);
  }

  /** An integer from 0 to `count` - 1. */
  below(count) {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % count;
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  list(count, make) {
    return Array.from({ length: count }, (_, i) => make(i));
  }

  /** Calls one of `[weight, action]` pairs. */
  choose(...options) {
    let rest = this.below(options.reduce((sum, [weight]) => sum + weight, 0));
    return options.find(([weight]) => (rest -= weight) < 0)[1]();
  }
}
