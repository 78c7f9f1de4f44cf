// Builds values from the bytes in `input`, clones them, and compares each with its copy.
const bytes = new Uint8Array(globalThis.input);
let at = 0;
const byte = () => bytes[at++] ?? 0;
const pick = (list) => list[byte() % list.length];
const several = (make) => Array.from({ length: byte() % 5 }, make);
const string = () => String.fromCharCode(...several(() => (byte() & 1 ? byte() : byte() << 8)));
const key = () => pick([string, byte, () => '__proto__', () => 2 ** 32 - 2, () => 2 ** 31])();

let made;
let transfer;
let mayFail; // It holds something that cannot be cloned, or that changes on the way.
const keep = (object) => (made.push(object), object);
const spoil = (result) => ((mayFail = true), result);
const moved = (object) => (transfer.push(object), object);

function fill(object) {
  several(() => Object.defineProperty(object, key(), { value: value(), enumerable: true, configurable: true }));
  return object;
}
const buffer = () => {
  const result = keep(new ArrayBuffer(8 * (1 + (byte() % 4)), byte() & 1 ? { maxByteLength: 64 } : undefined));
  new Uint8Array(result).fill(byte());
  return result;
};
const meddle = () => {
  const victim = pick(made);
  if (victim instanceof ArrayBuffer && !victim.detached) return victim.resizable && byte() & 1 ? victim.resize(0) : victim.transfer();
  if (victim instanceof Map || victim instanceof Set) return victim.clear();
  if (victim instanceof MessagePort) return victim.close();
  return Object.keys(victim).forEach((name) => Reflect.deleteProperty(victim, name));
};
const makers = [
  () => pick([undefined, null, true, -0, NaN, 1.5, 2 ** 31]),
  byte,
  string,
  () => BigInt(byte() - 128) << BigInt(byte()),
  () => pick(made),
  () => fill(keep({})),
  () => fill(keep([])),
  () => keep(Object(pick([1, 'é', false, 2n ** 70n]))),
  () => keep(new Date(pick([NaN, 0, -1e15]))),
  () => keep(new RegExp(string().replace(/[ -/:-@[-`{-~]/g, '.'), pick(['', 'gi', 'dmsuy', 'v']))),
  buffer,
  () => moved(buffer()),
  () => keep(new (pick([DataView, Uint8Array, Int16Array, Float64Array, BigInt64Array]))(buffer(), ...pick([[], [8], [0, 1]]))),
  () => ((map) => (several(() => map.set(value(), value())), map))(keep(new Map())),
  () => ((set) => (several(() => set.add(value())), set))(keep(new Set())),
  () => Object.assign(keep(new (pick([Error, RangeError, TypeError]))(string())), { cause: value() }),
  () => keep(new DOMException(string().toWellFormed(), 'AbortError')),
  () => keep(byte() & 1 ? new Blob([string()]) : new File([], 'name')),
  () => moved(keep(new MessageChannel().port1)),
  () => spoil(pick([Symbol(), () => {}, new WeakMap(), new Proxy({}, {}), Promise.resolve(), new EventTarget(), new MessageChannel().port1])),
  () => spoil(moved(pick(made))),
  () => spoil(Object.defineProperty(keep({}), key(), { get: meddle, enumerable: true })),
  () => spoil(Array.from({ length: byte() * 16 }).reduce((inner) => [inner], [])),
];
let depth = 0;
function value() {
  const result = ++depth > 30 ? 0 : pick(makers)();
  depth--;
  return result;
}

// A text that is the same for two values only if they have the same shape, repeats included.
function describe(root) {
  const numbers = new Map();
  const visit = (item) => {
    if (Object(item) !== item) return typeof item + (Object.is(item, -0) ? '-0' : item);
    if (numbers.has(item)) return numbers.get(item);
    numbers.set(item, numbers.size);
    const kind = Object.prototype.toString.call(item);
    if (item instanceof ArrayBuffer) return [kind, item.maxByteLength, ...new Uint8Array(item)];
    if (ArrayBuffer.isView(item)) return [kind, item.byteOffset, item.byteLength, visit(item.buffer)];
    if (item instanceof Map || item instanceof Set) return [kind, [...item.entries()].flat().map(visit)];
    if (item instanceof Error) return [kind, item.name, item.message, visit(item.cause)];
    if (item instanceof RegExp) return [kind, item.source, item.flags];
    if (item instanceof Blob) return [kind, item.size, item.name];
    if (kind !== '[object Object]' && !Array.isArray(item)) return [kind, item instanceof MessagePort || visit(item.valueOf())];
    return [kind, Array.isArray(item) && item.length, Object.entries(item).map(([name, member]) => [name, visit(member)])];
  };
  return JSON.stringify(visit(root));
}

for (let round = 0; round < 8 && at < bytes.length; round++) {
  [made, transfer, mayFail] = [[{}], [], false];
  const original = value();
  const expected = mayFail || describe(original);
  const compare = (copy) => {
    if (expected !== true && describe(copy) !== expected) throw new Error(`${expected}\nbecame\n${describe(copy)}`);
  };
  const { port1, port2 } = new MessageChannel();
  port2.onmessage = ({ data }) => compare(data);
  try {
    if (byte() & 1) port1.postMessage(original, transfer);
    else compare(structuredClone(original, { transfer }));
  } catch (error) {
    if (!mayFail || !['DataCloneError', 'RangeError'].includes(error.name)) throw error;
  }
}
