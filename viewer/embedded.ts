// The data that gyre wrote into the page.
import type { Content, Start } from './formats';

function read(id: string): unknown {
  const element = document.getElementById(id);
  const data: unknown = JSON.parse(element?.textContent ?? '');
  element?.remove();
  return data;
}

export const content = read('content') as Content;
export const start = read('start') as Start;
