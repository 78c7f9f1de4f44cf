(async () => {
  for (let i = 0; i < 2_000_000; i++) await i;
  console.log('done');
})();
