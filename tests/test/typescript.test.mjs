// Type stripping. Node, which strips types too, gives the expected output.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { folder, gyre } from '../support/gyre.mjs';

const erasable = String.raw`
const imported: import('x').Y<string>[] = [], same = <T>(a: T) => a;
console.log(imported, same<<U>(x: U) => U>((x) => x)(2));
interface Point { x: number; 'é😀'?: string }
type Pair<T> = [T, T];
declare const absent: number;
declare module 'x' { export const y: number; }
namespace Types { export type A = 1; }
export type { Point };
abstract class Base<T> implements Point {
  public x: number = 1
  private ['computed'] = 2
  static readonly made?: number;
  declare hidden: string;
  sure!: string;
  [key: string]: unknown;
  abstract size(): number;
  protected abstract part: T;
  over(a: string): void;
  over(this: Base<T>, a?: unknown, ...rest: unknown[]): void { console.log(a, rest); }
  maybe?<U>(): void {}
  get twice(): number { return this.x * 2; }
}
class Real extends Base<string> { override size(): number { return 3; } protected override part = 'p'; }
function isText(value: unknown): value is string;
function isText(value: unknown): value is string { return typeof value === 'string'; }
function check(value: unknown): asserts value {}
const real = new Real();
real.over('a', 1);
let late!: number;
const using = (a: number) => a;
using(1);
console.log(String.raw<string>${'`a`'}.length);
export type * from './absent.ts';
const generic = <T,>(a: T, b?: T): T => a;
const tall = (a: number):
  | number
  | string => a;
const wide = async <
  T
>(a: T) => a;
const map = new Map<string, Array<number>>([['a', [1]]] as const);
const kept = { a: 1 } satisfies object as unknown as Point
;[1].forEach((n: number) => console.log(n));
let one = 1 as number
type Between = 2
(console.log)(one);
try { throw 1; } catch (error: unknown) { console.log(error); }
for await (const n of [Promise.resolve<number>(5)]) { console.log(n!); break; }
console.log(Object.keys(real), real.twice, real.size(), isText('a'), generic<number>(1), tall(2), await wide(3), map.get('a')![0], kept, late, one < 2, one ? 1 : 2);
`;

test('erased programs print what Node prints', () => {
  const cwd = folder({ 'a.ts': erasable, 'crlf.mts': erasable.replaceAll('\n', '\r\n'), 'b.cts': 'const n: number = require("path").sep.length; console.log(n);' });
  for (const [file, host] of [['a.ts', 'node'], ['a.ts', 'browser'], ['crlf.mts', 'browser'], ['b.cts', 'node']]) {
    const node = spawnSync(process.execPath, [file], { cwd, encoding: 'utf8' });
    assert.equal(node.status, 0, node.stderr);
    const { stdout, stderr } = gyre(['run', file, '--host', host], { cwd });
    assert.deepEqual([stdout, stderr], [node.stdout, '']);
  }
});

test('names that are only types are dropped from imports and exports', () => {
  const cwd = folder({
    'a.ts': "import Kind, { type A, B, value } from './b.js'; import Only from './c'; const b: B | Kind | Only = value; console.log({ value, b });",
    'b.ts': 'export type A = 1; interface B {} const value = 1; export { B, value }; export default interface Kind {}',
    'c/index.ts': "console.log('loaded'); export default interface Only {}",
  });
  for (const host of ['node', 'browser']) assert.equal(gyre(['run', 'a.ts', '--host', host], { cwd }).stdout, 'loaded\n{ value: 1, b: 1 }\n');
});

test('an error shows the line as it was written', () => {
  const line = "const a: 'é' | null = null as any; a.b;";
  const cwd = folder({ 'a.ts': `type A = {\n};\n${line}`, 'a.js': `\n\n${line.replace(/: 'é' \| null| as any/g, (type) => ' '.repeat(type.length))}` });
  for (const host of ['node', 'browser']) {
    const [typed, plain] = ['a.ts', 'a.js'].map((file) => gyre(['run', file, '--host', host], { cwd }).stderr.split('\n'));
    assert.deepEqual(typed.slice(0, 3), [plain[0].replace('.js', '.ts'), line, plain[2]]);
  }
});

test('what cannot be erased is refused by name', () => {
  for (const [source, message] of [
    ['enum A { b }', /enum, at a\.ts:2, is not provided/],
    ['namespace A { export const b = 1; }', /namespace with values/],
    ['class A { constructor(private b: number) {} }', /parameter property/],
    ['import a = require("a");', /import =/],
    ['export = 1;', /export =/],
    ['const a = <number>1;', /assertion/],
    ['1 + 2 as number * 3;', /assertion between two operators/],
    ['@a class B {}', /decorator/],
    ['let a: = 1;', /SyntaxError.*a\.ts:2/],
  ]) {
    const { status, stdout, stderr } = gyre(['run', 'a.ts'], { cwd: folder({ 'a.ts': `console.log(1);\n${source}` }) });
    assert.deepEqual([status, stdout], [/SyntaxError/.test(message.source) ? 1 : 2, '']);
    assert.match(stderr, message);
  }
});
