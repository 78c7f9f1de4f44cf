/** A search box, which shows the results for what was typed.
 * @param {(query: string) => Promise<string[]>} lookUp */
export function createSearch(lookUp) {
  const box = {
    results: [],
    async type(query) {
      box.results = await lookUp(query);
    },
  };
  return box;
}
