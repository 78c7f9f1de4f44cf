export function createSearch(lookUp) {
  const box = {
    results: [],
    async type(query) {
      box.results = await lookUp(query);
    },
  };
  return box;
}
