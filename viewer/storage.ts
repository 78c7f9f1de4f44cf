// What is remembered between visits. A page may be denied storage, and then it simply forgets.

export function recall(key: string, store: 'localStorage' | 'sessionStorage' = 'localStorage'): string | null {
  try {
    return window[store].getItem(`gyre.${key}`);
  } catch {
    return null;
  }
}

export function remember(key: string, value: string, store: 'localStorage' | 'sessionStorage' = 'localStorage'): void {
  try {
    window[store].setItem(`gyre.${key}`, value);
  } catch {
    // Forgetting is harmless.
  }
}
