// Compares Latin text nearly as the root collation does.
const SIGNS = '\t\n\v\f\r _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$';
const LEVELS = { base: [0], accent: [0, 1], case: [0, 2], variant: [0, 1, 2] };

/** @typedef {{ numeric?: boolean, sensitivity?: string, caseFirst?: string, ignorePunctuation?: boolean }} Options */

/** @type {(digits: string) => string} Longer numbers then sort later. */
const withLength = (digits) => `0${String.fromCharCode(digits.length)}${digits}`;

/** @type {(value: unknown, options: Options) => string[]} Letters decide first, then accents, then case. */
function sortKeys(value, { numeric, caseFirst, ignorePunctuation }) {
  let text = `${value}`.normalize('NFD');
  if (numeric) text = text.replace(/\b0+(?=\d)|(?<=\D)0+(?=\d)/g, '');
  if (ignorePunctuation) text = text.replace(/[\p{P}\s]/gu, '');
  const bare = text.replace(/[\u0300-\u036f]/g, '');
  const rank = (sign) => (SIGNS.includes(sign) ? String.fromCharCode(SIGNS.indexOf(sign)) : sign);
  const letters = bare.toLowerCase().replace(/[^a-z\d]/g, rank);
  return [
    numeric ? letters.replace(/\d+/g, withLength) : letters,
    text.toLowerCase(),
    bare.replace(/./gsu, (each) => ((each === each.toLowerCase()) === (caseFirst === 'upper') ? '1' : '0')),
  ];
}

/** @type {(left: unknown, right: unknown, options?: Options) => number} */
export function compare(left, right, options = {}) {
  const levels = LEVELS[options.sensitivity ?? 'variant'];
  if (!levels)
    throw new RangeError(`Value ${options.sensitivity} out of range for Intl.Collator options property sensitivity`);
  const [first, second] = [sortKeys(left, options), sortKeys(right, options)];
  const level = levels.find((index) => first[index] !== second[index]);
  return level === undefined ? 0 : first[level] < second[level] ? -1 : 1;
}
