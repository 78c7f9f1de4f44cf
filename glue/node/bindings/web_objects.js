// Node's web objects keep their state in properties, which its library prints and compares. gyre's keep it in C.
import native from 'gyre:native';

const CUSTOM = Symbol.for('nodejs.util.inspect.custom');

/** Undefined if Node's own way will do. @param {object} value @param {any} settings @param {number} level */
export function inspectPlatformObject(value, settings, level) {
  if (!native.isPlatformObject(value) || value instanceof Error || value[CUSTOM]) return undefined;
  const text = native.inspect({ ...settings, depth: (settings.depth ?? Infinity) - level }, value);
  return text.replaceAll('\n', `\n${' '.repeat(settings.indentationLvl)}`);
}

/** By interface, what Node's strict comparisons see. */
const STATES = {
  CustomEvent: ['type', 'detail'],
  Event: ['type'],
  AbortSignal: ['aborted', 'reason'],
  File: ['size', 'type', 'name', 'lastModified'],
  TextDecoder: ['encoding', 'fatal', 'ignoreBOM'],
  Blob: ['size', 'type'],
};

/** @param {object} first @param {object} second @param {boolean} isStrict
 * @param {(a: unknown, b: unknown) => boolean} equal */
export function platformStatesMatch(first, second, isStrict, equal) {
  if (!native.isPlatformObject(first) || !native.isPlatformObject(second) || first instanceof Error) return true;
  const kind = Object.keys(STATES).find((name) => first instanceof globalThis[name]);
  if (isStrict && STATES[kind]?.some((key) => !equal(first[key], second[key]))) return false;
  return native.sampleHiddenState(true);
}
