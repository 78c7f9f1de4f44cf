// Share links. The program is in the fragment, so it is never sent anywhere but to gyre itself.
import type { Program } from './formats';

interface Shared extends Program {
  schedule: string;
  step: number;
}

const PREFIX = '#v1.';
const LARGEST = 16 << 20;

export const isShareLink = (hash: string) => /^#v\d+\./.test(hash);

export async function encodeLink(shared: Shared): Promise<string> {
  const packed = new Blob([JSON.stringify(shared)]).stream().pipeThrough(new CompressionStream('deflate-raw'));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

async function unpack(base64: string): Promise<unknown> {
  const bytes = Uint8Array.from(atob(base64.replaceAll('-', '+').replaceAll('_', '/')), (each) => each.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      if ((size += chunk.length) > LARGEST) throw new RangeError('too large');
      output.enqueue(chunk);
    },
  });
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate-raw')).pipeThrough(limit)).json();
}

const isString = (value: unknown) => typeof value === 'string';

function isShared(value: unknown): value is Shared {
  const { files, options, schedule, step } = Object(value) as Record<string, unknown>;
  const isFile = (file: unknown) => ['name', 'text'].every((key) => isString((Object(file) as Record<string, unknown>)[key]));
  const hasFiles = Array.isArray(files) && files.length > 0 && files.every(isFile);
  return hasFiles && Array.isArray(options) && options.every(isString) && isString(schedule) && Number.isInteger(step);
}

export async function decodeLink(hash: string): Promise<Shared> {
  if (!hash.startsWith(PREFIX)) throw new Error('This link was made by a newer gyre.');
  const shared = await unpack(hash.slice(PREFIX.length)).catch(() => undefined);
  if (!isShared(shared)) throw new Error('This link is damaged, cut short or larger than 16 MB. Ask for it again, whole.');
  return shared;
}
