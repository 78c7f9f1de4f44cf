// The address's fragment, which holds the whole screen. It is never sent anywhere. docs/formats.md describes it.
import { deflateSync, inflateSync, strFromU8, strToU8 } from 'fflate';
import type { Program } from './formats';
import { USUAL } from './runner';

/** The state of the panels, by name. */
export type Kept = Record<string, string | undefined>;

export interface Address {
  /** "example/ID", "lesson/ID" or "draft/ID". */
  source?: string;
  program?: Program;
  schedule?: string;
  step?: number;
  kept: Kept;
}

const PREFIX = '#v1.';
const LARGEST = 16 << 20;
const isString = (value: unknown) => typeof value === 'string';
const membersOf = (value: unknown) => Object(value) as Record<string, unknown>;
const filled = (kept: Record<string, unknown>) => Object.entries(kept).filter(([, value]) => value && isString(value)) as [string, string][];

/** Unlike `decodeURIComponent`, it takes a lone "%" as it is. */
export const unescaped = (path: string) => new URLSearchParams(`path=${path.replace(/[+&]/g, encodeURIComponent)}`).get('path') ?? '';

export function isProgram(value: unknown): value is Program {
  const { files, options } = membersOf(value);
  const isFile = (file: unknown) => ['name', 'text'].every((key) => isString(membersOf(file)[key]));
  return Array.isArray(files) && files.length > 0 && files.every(isFile) && Array.isArray(options) && options.every(isString);
}

export function isSameProgram(one?: Program, other?: Program): boolean {
  if (!one || !other || one.files.length !== other.files.length || one.options.join('\0') !== other.options.join('\0')) return false;
  return one.files.every(({ name, text }, index) => name === other.files[index].name && text === other.files[index].text);
}

function pack(value: object): string {
  return btoa(strFromU8(deflateSync(strToU8(JSON.stringify(value))), true)).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function unpack(base64: string): unknown {
  try {
    const bytes = strToU8(atob(base64.replaceAll('-', '+').replaceAll('_', '/')), true);
    return JSON.parse(strFromU8(inflateSync(bytes, { out: new Uint8Array(LARGEST) })));
  } catch {
    return undefined;
  }
}

function parseShareLink(hash: string): Address {
  if (!hash.startsWith(PREFIX)) throw new Error('This link was made by a newer gyre.');
  const shared = unpack(hash.slice(PREFIX.length));
  const { schedule, step, screen } = membersOf(shared);
  if (!isProgram(shared) || !isString(schedule) || !Number.isInteger(step))
    throw new Error('This link is damaged, cut short or larger than 16 MB. Ask for it again, whole.');
  return { program: { files: shared.files, options: shared.options }, schedule, step: Number(step), kept: Object.fromEntries(filled(membersOf(screen))) };
}

/** Throws, with a sentence for the reader, if the address cannot be read. */
export function parseAddress(hash: string): Address {
  if (/^#v\d+\./.test(hash)) return parseShareLink(hash);
  const [, path = '', query = ''] = /^#([^?]*)\??(.*)/.exec(hash) ?? [];
  const head = unescaped(path);
  const { schedule, step, ...kept }: Kept = Object.fromEntries(new URLSearchParams(query));
  const place = { schedule: schedule === '' ? undefined : schedule, step: step && /^\d+$/.test(step) ? Number(step) - 1 : undefined };
  return /^(example|lesson|draft)\//.test(head) ? { source: head, ...place, kept } : { ...place, kept: { ...kept, view: head || undefined } };
}

export function formatAddress({ source, program, schedule, step, kept }: Address): string {
  if (program) return PREFIX + pack({ ...program, schedule: schedule ?? USUAL, step: step ?? 0, screen: Object.fromEntries(filled(kept)) });
  const fields = { ...kept, view: source && kept.view, schedule, step: step === undefined ? '' : String(step + 1) };
  const query = new URLSearchParams(filled(fields)).toString().replaceAll('%2F', '/');
  return `#${(source ?? kept.view ?? '').split('/').map(encodeURIComponent).join('/')}${query && '?'}${query}`;
}
