// Intl, on FormatJS. Each service, and its data for a locale, is loaded when it is first used.
import { data, refuse, sample, zone } from 'gyre:locale_host';
import { compare } from './intl/collator.js';
import { Intl as services } from './intl/scope.js';

const DEFAULT = 'en-US';
/** @type {Record<string, string>} From a language and a region to the name of their data. */
const KNOWN = data('locales');
/** These sort otherwise than the root collation does. */
const TAILORED = ['es', 'ja', 'ko', 'pl', 'sv', 'zh'];

const SOURCES = {
  getCanonicalLocales: () => require('@formatjs/intl-getcanonicallocales').getCanonicalLocales,
  Locale: () => require('@formatjs/intl-locale').Locale,
  PluralRules: () => require('@formatjs/intl-pluralrules').PluralRules,
  NumberFormat: () => require('@formatjs/intl-numberformat').NumberFormat,
  DateTimeFormat: () => require('@formatjs/intl-datetimeformat').DateTimeFormat,
  RelativeTimeFormat: () => require('@formatjs/intl-relativetimeformat').default,
  ListFormat: () => require('@formatjs/intl-listformat').default,
};
/** @type {Record<string, string>} The service that each one calls. */
const NEEDS = { NumberFormat: 'PluralRules', DateTimeFormat: 'NumberFormat', RelativeTimeFormat: 'NumberFormat' };

/** @type {(name: string) => any} */
function serviceNamed(name) {
  if (name !== 'getCanonicalLocales')
    serviceNamed(name === 'Locale' ? 'getCanonicalLocales' : (NEEDS[name] ?? 'Locale'));
  return (services[name] ??= SOURCES[name]());
}

/** @type {(locales: unknown) => string[]} */
const listOf = (locales) => (locales === undefined ? [] : serviceNamed('getCanonicalLocales')(locales));

/** @type {(locales: unknown) => string} Engines pass over a tag that names no language, such as `default`. */
const firstOf = (locales) => listOf(locales).find((tag) => !/^(und|[a-z]{5,8})$/.test(tag)) ?? DEFAULT;

/** @type {(locales: unknown) => { tag: string, base: string, language: string, source: string }} */
function chooseLocale(locales) {
  sample();
  const tag = locales === DEFAULT ? DEFAULT : firstOf(locales);
  const [base] = tag.split(/-[a-z]-/);
  const [language] = base.split('-');
  const source = KNOWN[base] ?? Object.values(KNOWN).find((name) => name === base);
  if (!source) refuse(`The locale ${base}`, `use one of ${Object.keys(KNOWN).join(', ')}`);
  return { tag, base, language, source };
}

/** @type {typeof listOf} Engines differ in what they have. One that gyre lacks is refused when it is used. */
function supported(locales) {
  sample();
  return listOf(locales);
}

const loaded = new Set();
/** @type {(what: string, load: () => void) => void} */
function once(what, load) {
  if (!loaded.has(what)) load();
  loaded.add(what);
}

/** @type {(name: string, locale: ReturnType<typeof chooseLocale>) => void} */
function loadLocale(name, locale) {
  if (NEEDS[name]) loadLocale(NEEDS[name], locale);
  const service = serviceNamed(name);
  if (name === 'PluralRules') once(locale.language, () => data(`${name} ${locale.language}`)(services));
  else
    once(`${name} ${locale.base}`, () =>
      service.__addLocaleData({ ...data(`${name} ${locale.source}`), locale: locale.base }),
    );
}

/** @type {(name: string, locales: unknown, options: any) => unknown[]} The arguments for FormatJS. */
function prepare(name, locales, options) {
  const locale = chooseLocale(locales);
  loadLocale(name, locale);
  if (name === 'DateTimeFormat') {
    if ((options?.timeZone ?? zone) !== 'UTC') once('zones', () => services[name].__addTZData(data('zones')));
    if (options?.timeZone === undefined) once('zone', () => services[name].__setDefaultTimeZone(zone));
  }
  return [locale.tag, options];
}

/** @type {(name: string) => Function} */
function constructorOf(name) {
  const service = serviceNamed(name);
  const made = new Proxy(service, {
    apply: (_, self, [locales, options]) => service(...prepare(name, locales, options)),
    construct: (_, [locales, options], target) => Reflect.construct(service, prepare(name, locales, options), target),
    get: (_, key) => (key === 'supportedLocalesOf' ? supported : service[key]),
  });
  service.prototype.constructor = made;
  return made;
}

/** @type {(locales: unknown, options?: any) => any} */
function Collator(locales, options) {
  const { tag, base, language } = chooseLocale(locales);
  if (TAILORED.includes(language)) refuse(`The order of words in ${base}`, 'compare them in another locale');
  const { usage = 'sort', sensitivity = 'variant', caseFirst = 'false' } = options ?? {};
  const numeric = Boolean(options?.numeric ?? /-kn(-true)?$/.test(tag));
  const ignorePunctuation = Boolean(options?.ignorePunctuation);
  const resolved = { locale: tag, usage, sensitivity, ignorePunctuation, collation: 'default', numeric, caseFirst };
  return Object.create((new.target ?? Collator).prototype, {
    compare: { value: (left, right) => compare(left, right, resolved) },
    resolvedOptions: { value: () => ({ ...resolved }) },
  });
}
Collator.supportedLocalesOf = supported;

export const intl = Object.defineProperty({}, Symbol.toStringTag, { value: 'Intl', configurable: true });

/** @type {(name: string, make: () => unknown) => void} */
function offer(name, make) {
  const set = (value) => Object.defineProperty(intl, name, { value, writable: true, configurable: true })[name];
  Object.defineProperty(intl, name, { get: () => set(make()), set, configurable: true });
}

for (const name of Object.keys(SOURCES)) {
  offer(name, () => (/Format|Rules/.test(name) ? constructorOf(name) : serviceNamed(name)));
}
offer('Collator', () => Collator);
for (const name of ['DisplayNames', 'DurationFormat', 'Segmenter', 'supportedValuesOf', 'v8BreakIterator']) {
  offer(name, () =>
    Object.assign(
      function () {
        refuse(`Intl.${name}`, 'do without it, or define a stand-in');
      },
      { supportedLocalesOf: supported },
    ),
  );
}

// The locale-sensitive methods with a locale or options. Each takes `this` first.

const formatters = new Map();

/** @type {(name: string, locales: unknown, options: any) => any} A list formats each of its rows alike. */
function formatter(name, locales, options) {
  const key = `${name} ${locales} ${JSON.stringify(options)}`;
  if (!formatters.has(key)) formatters.set(key, new (serviceNamed(name))(...prepare(name, locales, options)));
  return formatters.get(key);
}

/** @type {(value: any, locales: unknown, options: any) => string} */
export const number = (value, locales, options) => formatter('NumberFormat', locales, options).format(value.valueOf());

/** @type {(change: (text: string) => string) => (value: unknown, locales: unknown) => string} */
const caseMethod = (change) => (value, locales) => {
  const tag = firstOf(locales);
  if (/^(az|el|lt|tr)(-|$)/.test(tag)) refuse(`The case of letters in ${tag}`, 'change it in another locale');
  return change(`${value}`);
};
export const lower = caseMethod((text) => text.toLowerCase());
export const upper = caseMethod((text) => text.toUpperCase());

const DAY = ['year', 'month', 'day'];
const CLOCK = ['hour', 'minute', 'second'];
const [ANY_DAY, ANY_CLOCK] = [
  [...DAY, 'weekday'],
  [...CLOCK, 'dayPeriod', 'fractionalSecondDigits'],
];

/** ECMA-402, #sec-createdatetimeformat
 * @type {(required: string[], defaults: string[], forbidden?: string) => typeof number} */
const dateMethod =
  (required, defaults, forbidden) =>
  (value, locales, options = {}) => {
    if (Number.isNaN(Date.prototype.getTime.call(value))) return 'Invalid Date';
    if (forbidden && options[forbidden] !== undefined) throw new TypeError(`Invalid option : ${forbidden}`);
    const isBare = [...required, 'dateStyle', 'timeStyle'].every((key) => options[key] === undefined);
    const added = Object.fromEntries(isBare ? defaults.map((key) => [key, 'numeric']) : []);
    return formatter('DateTimeFormat', locales, { ...options, ...added }).format(value);
  };
export const date = dateMethod(ANY_DAY, DAY, 'timeStyle');
export const time = dateMethod(ANY_CLOCK, CLOCK, 'dateStyle');
export const dateAndTime = dateMethod([...ANY_DAY, ...ANY_CLOCK], [...DAY, ...CLOCK]);

/** @type {(left: unknown, right: unknown, locales: unknown, options: any) => number} */
const compareIn = (left, right, locales, options) => Collator(locales, options).compare(left, right);
export { compareIn as compare };
