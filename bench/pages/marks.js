const SIZE = 200;

new PerformanceObserver((list) => console.log(list.getEntries().length)).observe({ type: 'measure' });
for (let i = 0; i < SIZE; i++) {
  performance.mark(`step ${i}`);
  performance.measure(`took ${i}`, `step ${i}`);
}
