// Gathers FormatJS's data for the locales that gyre has, for src/js/repairs/locale.c to include.
//   locale_data.mjs OUTPUT
import { readFileSync, writeFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';

// Each costs about 400 kB. docs/apis.md lists them too.
const LOCALES = 'en en-AU en-CA en-GB de es fr it ja ko nl pl pt ru sv zh'.split(' ');
const SERVICES = ['DateTimeFormat', 'ListFormat', 'NumberFormat', 'RelativeTimeFormat'];

/** @type {(service: string, file: string) => string} */
const read = (service, file) => readFileSync(`node_modules/@formatjs/intl-${service.toLowerCase()}/${file}.js`, 'utf8');

/** @type {(service: string, file: string) => string} The JSON of what the file hands to its service. */
function dataIn(service, file) {
  let data;
  const take = (given) => (data = given);
  runInNewContext(read(service, file), { Intl: { [service]: { __addLocaleData: take, __addTZData: take } } });
  // V8 writes a plain space in dates where the data has a narrow one.
  return service === 'DateTimeFormat' ? JSON.stringify(data).replaceAll('\u202f', ' ') : JSON.stringify(data);
}

const homes = LOCALES.map((tag) => new Intl.Locale(tag).maximize());
const entries = [
  [
    'locales',
    JSON.stringify(Object.fromEntries(homes.map((home, i) => [`${home.language}-${home.region}`, LOCALES[i]]))),
  ],
  ['zones', dataIn('DateTimeFormat', 'add-all-tz')],
  ...SERVICES.flatMap((service) => LOCALES.map((tag) => [`${service} ${tag}`, dataIn(service, `locale-data/${tag}`)])),
  // Plural rules are code.
  ...LOCALES.filter((tag) => !tag.includes('-')).map((tag) => [
    `PluralRules ${tag}`,
    `(function (Intl) {${read('PluralRules', `locale-data/${tag}`)}\n})`,
  ]),
];
// A line for each name and size, then an empty one, then the texts with a NUL after each.
const index = entries.map(([name, text]) => `${name}\t${Buffer.byteLength(text) + 1}\n`).join('');
writeFileSync(process.argv[2], `${index}\n${entries.map(([, text]) => `${text}\0`).join('')}`);
