// The machine, which gyre makes up.
import native from 'gyre:native';

const madeUp = (value) => () => native.sample(value);
const PROCESSORS = 4;

export const binding = {
  isBigEndian: false,
  getOSInformation: () => ['Linux', '#1 SMP', '6.0.0', 'x86_64'],
  getAvailableParallelism: madeUp(PROCESSORS),
  getCPUs: madeUp(Array(PROCESSORS).fill(['gyre', 0, 0, 0, 0, 0, 0]).flat()),
  getFreeMem: madeUp(2 ** 32),
  getTotalMem: madeUp(2 ** 33),
  getHomeDirectory: madeUp('/tmp'),
  getHostname: madeUp('gyre'),
};

/** These answer without the binding. @param {Record<string, Function>} os */
export function finish(os) {
  for (const name of ['arch', 'machine', 'platform', 'release', 'type', 'version']) {
    const answer = madeUp(os[name]());
    os[name] = Object.assign(answer, { [Symbol.toPrimitive]: answer });
  }
}
