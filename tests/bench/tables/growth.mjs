import { writeFileSync } from 'node:fs';
import { families } from '../families.mjs';
import { timeRelooper, withCode } from '../graphs.mjs';
import { fastest, milliseconds, ratio, reloop, scratch } from '../measure.mjs';

const PEER_SECONDS = 10;

export const title = 'Growth on hard graphs';
export const method = 'One function, the faster of 2 runs, in milliseconds. The engine is `ms.structure`, and the memory ' +
  'is the peak of the whole `reloop structure`. `compile` is the whole command, on as many blocks as fit in a function.';

function atSizes(command, family, sizes, key) {
  return sizes.map((size) => {
    writeFileSync(scratch('family.json'), withCode([family(size)]));
    const best = fastest(2, () => reloop(command, scratch('family.json'), '-o', '/dev/null'), key);
    return { ms: key(best), megabytes: best.megabytes };
  });
}

export function measure() {
  return Object.entries(families).map(([name, family]) => {
    const peer = timeRelooper([family(10_000)], 1000 * PEER_SECONDS);
    const [small, medium, large] = atSizes('structure', family, [10_000, 100_000, 1_000_000], ({ stats }) => stats.ms.structure);
    const [short, long] = atSizes('compile', family, [20_000, 200_000], ({ ms }) => ms);
    return {
      family: name,
      'Binaryen, 10,000 blocks': peer === null ? `over ${PEER_SECONDS} s` : milliseconds(peer),
      'engine, 10,000': milliseconds(small.ms),
      '100,000': milliseconds(medium.ms),
      '1,000,000': milliseconds(large.ms),
      'last step': ratio(large.ms, medium.ms),
      MB: large.megabytes,
      'compile, 20,000': milliseconds(short.ms),
      '200,000': milliseconds(long.ms),
      step: ratio(long.ms, short.ms),
    };
  });
}
