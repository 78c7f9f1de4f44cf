new PerformanceObserver(function observed(list) {
  console.log(list.getEntries().map((entry) => entry.name).join(' and '));
}).observe({ type: 'mark' });

performance.mark('start');
performance.mark('end');
queueMicrotask(() => console.log('microtask'));
