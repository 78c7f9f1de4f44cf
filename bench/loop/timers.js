const count = 1_000_000;
let fired = 0, sum = 0;
for (let i = 0; i < count; i++) {
  setTimeout(() => {
    sum += i;
    if (++fired === count && sum === (count * (count - 1)) / 2) console.log('done');
  }, i % 10);
}
