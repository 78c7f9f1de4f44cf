// Node's library starts by keeping a copy of every built-in function, which takes longer than all of gyre's start-up.
// This makes it copy only those that are used, without searching for them.
import { runInNewContext } from 'node:vm';

/** @param {string} source Of Node's primordials. @param {Set<string>} used Every word in the library. */
export function keepOnlyUsed(source, used) {
  /** @type {Record<string, string[]>} */
  const steps = {};
  /** @param {object} holder @param {string} prefix @param {string | symbol} key @param {string} word */
  function record(holder, prefix, key, word) {
    const written = typeof key === 'symbol' ? key.description : `'${key}'`;
    const accessor = (part) => `uncurryThis(ReflectGetOwnPropertyDescriptor(from, ${written})?.${part} ?? call)`;
    const copies =
      'get' in Object.getOwnPropertyDescriptor(holder, key)
        ? { [`Get${word}`]: accessor('get'), [`Set${word}`]: accessor('set') }
        : { [word]: `adapt(from[${written}])`, [`${word}Apply`]: `applyBind(from[${written}], ...bound)` };
    for (const [name, copy] of Object.entries(copies))
      if (used.has(prefix + name)) (steps[prefix] ??= []).push(`primordials.${prefix}${name} = ${copy};`);
  }
  const recording = source.replaceAll('const newKey = getNewKey(key);', '$& record(src, prefix, key, newKey);');
  runInNewContext(recording, { primordials: {}, record });
  if (!steps.ArrayPrototype) throw new Error("Node's primordials are no longer copied in the same way");

  const cases = Object.entries(steps).map(([prefix, lines]) => `case '${prefix}': ${lines.join('\n')} return;`);
  // The later declaration of a function is the one that counts.
  return `${source}
    function copyUsed(from, prefix, adapt, ...bound) { switch (prefix) { ${cases.join('\n')} } }
    function copyPropsRenamed(from, _, prefix) { copyUsed(from, prefix, (value) => value, from); }
    function copyPropsRenamedBound(from, _, prefix) {
      copyUsed(from, prefix, (value) => (typeof value === 'function' ? value.bind(from) : value), from);
    }
    function copyPrototype(from, _, prefix) {
      copyUsed(from, prefix, (value) => (typeof value === 'function' ? uncurryThis(value) : value));
    }`;
}
