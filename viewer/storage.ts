// What is remembered between visits. A page may be denied storage, or have filled it.
type Store = 'localStorage' | 'sessionStorage';

function attempt<Result>(act: () => Result): Result | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

export const recall = (key: string, store: Store = 'localStorage') => attempt(() => window[store].getItem(`gyre.${key}`)) ?? undefined;
export const recallJson = (key: string, store?: Store) => attempt((): unknown => JSON.parse(recall(key, store) ?? ''));
export const rememberedKeys = () => attempt(() => Object.keys(localStorage).flatMap((key) => /^gyre\.(.*)/.exec(key)?.[1] ?? [])) ?? [];

/** Returns whether it could. */
export const remember = (key: string, value: string) => attempt(() => (localStorage.setItem(`gyre.${key}`, value), true)) ?? false;

export function forget(key: string, store: Store = 'localStorage'): void {
  attempt(() => { window[store].removeItem(`gyre.${key}`); });
}
