// The kinds of generated program that merging is verified on. Each makes one from a seed.
import { generate } from './programs.mjs';

export const kinds = {
  browser: (seed) => generate('browser', seed),
  node: (seed) => generate('node', seed),
  page: (seed) => generate('browser', seed),
};
