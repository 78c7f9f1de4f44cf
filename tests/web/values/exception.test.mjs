import { likeNode, printing } from './support.mjs';

likeNode({
  defaults: `const e = new DOMException(); log(e.name, [e.message], e.code, String(e), e instanceof Error, Object.keys(e))`,
  codes: `log(['IndexSizeError', 'AbortError', 'DataCloneError', 'NotAllowedError'].map((name) => new DOMException('', name).code))`,
  constants: `log(Object.entries(DOMException).sort().join(), new DOMException().TIMEOUT_ERR)`,
  subclasses: `class Mine extends DOMException {} const e = new Mine(1, null); log(e instanceof Mine, e.name, e.message)`,
  'a bad receiver': `log(thrown(() => DOMException.prototype.name), thrown(() => DOMException()), thrown(() => new DOMException(Symbol())))`,
  quotas: `const e = new QuotaExceededError('m', { quota: 1, requested: 2 }); log(e.name, e.code, e.quota, e.requested,
    [{ quota: -1 }, { quota: 2, requested: 1 }].map((options) => thrown(() => new QuotaExceededError('', options))))`,
});

printing({
  'the stack starts where it was made': [
    `function maker() { return new DOMException('m', 'AbortError'); } log(maker().stack.split(' (')[0])`,
    'AbortError: m\n    at maker',
  ],
});
