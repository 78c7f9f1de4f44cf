// Which of Node's modules gyre takes, and the few changes that it makes to them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { keepOnlyUsed } from './primordials.mjs';

/** @type {Record<string, string>} */
const natives = /** @type {any} */ (process).binding('natives');

/** These come with all that they require, except what is `LEFT_OUT`. */
const TAKEN =
  `assert assert/strict buffer constants diagnostics_channel events fs fs/promises os path path/posix path/win32 punycode
  querystring readline readline/promises stream stream/consumers stream/promises stream/web string_decoder sys
  timers/promises url util util/types internal/per_context/primordials internal/process/warning
  internal/console/constructor`.split(/\s+/);

/** glue/node/bindings/internals.js stands in for some of these, and the rest are refused. */
const LEFT_OUT = new RegExp(
  `^internal/(${`abort_controller async_context_frame async_hooks blob bootstrap/ console/global crypto/ data_url
    deps/undici encoding event_target file$ fs/cp/ fs/recursive_watch fs/watchers modules/ options
    process/(?!warning) source_map/ streams/iter/ timers tty v8/ vfs/ webstreams/transfer worker`
    .split(/\s+/)
    .join('|')})`,
);

/** Large and seldom needed, so loaded at the first use of a name and not with the module that requires it. */
const DEFERRED =
  /^(internal\/(assert\/assertion_error|errors\/error_source|util\/inspect|url|fs\/(dir|watchers|recursive_watch)|readline\/interface|repl\/history|streams\/(compose|pipeline)|webstreams\/adapters)|util)$/;

const URL_PARTS = `isURL urlToHttpOptions getPathFromURLWin32 getPathFromURLPosix fileURLToPath toPathIfFileURL
  unsafeProtocol hostlessProtocol slashedProtocol`.split(/\s+/);

/** Fails the build if a new Node has moved the place. @param {string} source @param {string | RegExp} from @param {string} to */
function replace(source, from, to) {
  const changed = source.replace(from, to);
  if (changed === source) throw new Error(`Node's library no longer has ${from}`);
  return changed;
}

/** @param {string} source @param {string} name */
const declarationOf = (source, name) =>
  source.match(new RegExp(`^(function ${name}\\([^]*?^}|const ${name} = [^]*?;)$`, 'm'))[0];

/** @type {Record<string, (source: string) => string>} */
const CHANGES = {
  // Four hundred classes, of which a program needs few.
  'internal/errors': (source) =>
    replace(
      replace(source, "Symbol('kIsNodeError')", "Symbol.for('kIsNodeError')"), // For src/js/errors/stack.c.
      'function E(',
      `const recipes = { __proto__: null };
      const make = (_, code) => recipes[code] && (ReflectApply(makeCode, undefined, recipes[code]), codes[code]);
      primordials.ObjectSetPrototypeOf(codes, new primordials.Proxy({}, { __proto__: null, get: make }));
      function E(...recipe) {
        messages.set(recipe[0], recipe[1]);
        recipes[recipe[0]] = recipe;
      }
      function makeCode(`,
    ),
  // Node runs this before any program has added globals. gyre's web objects keep their state in C.
  'internal/util/inspect': (source) =>
    replace(
      replace(
        replace(source, "(inspect, 'defaultOptions', {", '$& configurable: true,'),
        'ObjectGetOwnPropertyNames(globalThis)',
        "require('facts/language')",
      ),
      '  if (ctx.customInspect) {',
      `  const shown = internalBinding('util').inspectPlatformObject(value, ctx, recurseTimes);
      if (shown !== undefined) return shown;\n$&`,
    ),
  'internal/util/comparisons': (source) =>
    replace(
      source,
      /^function objectComparisonStart\(.*/m,
      `$&\nif (!internalBinding('util').platformStatesMatch(val1, val2, mode !== kLoose,
        (a, b) => innerDeepEqual(a, b, mode, memos))) return false;`,
    ),
  'internal/util': (source) =>
    replace(source, /^function getInternalGlobal\(\) \{/m, '$& return primordials.globalThis;'),
  // The URL classes are gyre's, as in a page.
  'internal/url': (source) => `'use strict';
    ${source.match(/^const \{[^=]*\} = (primordials|require\('internal\/(errors|util|validators|constants)'\));/gm).join('\n')}
    const { platform } = process, { URL, domainToUnicode } = require('gyre/url');
    ${[...URL_PARTS, 'FORWARD_SLASH'].map((name) => declarationOf(source, name)).join('\n')}
    module.exports = { ${URL_PARTS}, ...require('gyre/url') };`,
  diagnostics_channel: (source) => replace(source, 'new DisposableStack()', "new (require('gyre/disposable_stack'))()"),
  // Its weak references only save memory, and using the program's kind would be sampled.
  'internal/per_context/primordials': (source) =>
    replace(
      source,
      'ObjectFreeze(primordials);',
      `primordials.SafeWeakRef = class { #target; constructor(target) { this.#target = target; } deref() { return this.#target; } };
      primordials.SafeFinalizationRegistry = class { register() {} unregister() {} };
      $&`,
    ),
  'timers/promises': (source) => replace(source, "require('timers')", "require('internal/timers')"),
};

/** Turns `const { a } = require(id)` into a getter, for each deferred `id`. @param {string} source */
function defer(source) {
  /** @type {Record<string, string>} */
  const define = {};
  const changed = source.replace(/^const \{([^{}=]*)\} = require\('([^']+)'\);/gm, (whole, list, id) => {
    if (!DEFERRED.test(id)) return whole;
    const pairs = list
      .replace(/\/\/.*/g, '')
      .match(/\w+(: \w+)?/g)
      .map((pair) => pair.split(': '));
    for (const [name, local = name] of pairs) define[local] = `$deferred.${local}`;
    return `var $deferred = require.defer($deferred, '${id}', ${JSON.stringify(pairs)});`;
  });
  return { source: changed, define };
}

/** @returns {Map<string, { source: string, define?: Record<string, string> }>} */
export function gatherModules() {
  const modules = new Map();
  const take = (id) => {
    if (modules.has(id) || !natives[id] || LEFT_OUT.test(id)) return;
    const source = CHANGES[id]?.(natives[id]) ?? natives[id];
    modules.set(id, defer(source));
    for (const [, needed] of source.matchAll(/'(internal\/[^']+)'/g)) take(needed);
  };
  TAKEN.forEach(take);
  const words = new Set([...modules.values()].flatMap(({ source }) => source.match(/\w+/g)));
  const primordials = modules.get('internal/per_context/primordials');
  primordials.source = keepOnlyUsed(primordials.source, words);
  return modules;
}

/** Node's licence, from the package that it was installed from, or else the notice that heads its modules. */
export function notice() {
  const records = join(dirname(process.execPath), '../conda-meta');
  const record = existsSync(records) && readdirSync(records).find((name) => name.startsWith('nodejs-'));
  const licence = record
    ? join(JSON.parse(readFileSync(join(records, record), 'utf8')).link.source, 'info/licenses/LICENSE')
    : '';
  if (existsSync(licence)) return readFileSync(licence, 'utf8');
  console.error('The package cache has no licence for Node; add it before publishing.');
  return natives.events.match(/^(\/\/.*\n)+/)[0].replace(/^\/\/ ?/gm, '');
}
