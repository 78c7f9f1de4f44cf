// The library in src/preload, and what gyre asks of this run.
'use strict';

/**
 * @typedef {object} Config
 * @property {string[]} paths As the user gave them, or whole if they exist.
 * @property {string[]} options For the runner.
 * @property {string} [filter]
 * @property {number} seed
 * @property {boolean} [program] A script is run, and no tests.
 * @property {{ file: string, test: string, name?: string, inspect: boolean, picture: boolean }} [replay]
 */

/**
 * @typedef {object} Native
 * @property {(hasCodeCache: number) => number} startGlue Returns 0 in a worker thread.
 * @property {(isOn: number) => void} compileEagerly
 * @property {(hasGc: number) => void} attach
 * @property {(texts: string) => void} send
 * @property {() => void} bePatient Stops this process's timers while gyre explores.
 * @property {() => void} setDate
 * @property {(isOn: number) => void} control
 * @property {() => void} open
 * @property {(leftovers: number, mustEnd: number) => void} close
 * @property {(isWaiting: number) => void} waitForRunner
 * @property {() => void} lastChance
 * @property {() => number} chooseMock Returns a delay in milliseconds.
 * @property {() => number} takeLate
 * @property {() => number} isBranch
 * @property {() => void} expectDebugger
 */

const addon = { exports: /** @type {Native} */ ({}) };
process.dlopen(addon, `${process.env.GYRE_LIVE}/preload.node`);
const native = addon.exports;

/** @type {Config} */
const config = JSON.parse(process.env.GYRE_LIVE_CONFIG ?? '{}');

/** src/live/process/account.c reads these. @param {(string | number)[]} texts */
function send(...texts) {
  native.send(texts.map((text) => String(text).replaceAll('\0', '\\0')).join('\0'));
}

/**
 * Rewrites a runner's command line.
 * @param {string} runner
 * @param {RegExp} unwanted Options that gyre must decide. Those that match its first group take a value.
 * @param {string[]} first
 * @param {string[]} last
 */
function steerArguments(runner, unwanted, first, last) {
  send('runner', runner);
  native.bePatient();
  /** @type {string[]} */
  const kept = [];
  const given = [...process.argv.splice(2), ...config.options];
  for (let i = 0; i < given.length; i++) {
    const [name, value] = given[i].split('=');
    const match = unwanted.exec(name);
    if (!match) kept.push(given[i]);
    else if (match[1] && value === undefined) i++;
  }
  // A path after an option that takes a list would join that list.
  const command = kept.splice(0, /^(run|watch|dev)$/.test(kept[0]) ? 1 : 0).map(() => 'run');
  process.argv.push(...command, ...first, ...kept, ...last);
}

module.exports = { native, config, send, steerArguments };
