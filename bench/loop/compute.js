// Calls, objects, arrays and strings, with no task or promise.
const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, name: `row ${(id * 7919) % 1000}` }));
const totals = new Map();
for (const { id, name } of rows.sort((a, b) => a.name.length - b.name.length)) totals.set(name, (totals.get(name) ?? 0) + id);
if (fibonacci(30) === 832040 && JSON.parse(JSON.stringify(rows)).length === 100 * totals.size) console.log('done');
