async function save(name, ms) {
  await navigator.locks.request('file', async function holding() {
    console.log(name, 'starts');
    await new Promise((resolve) => setTimeout(resolve, ms));
    console.log(name, 'ends');
  });
}

save('slow', 50);
save('quick', 0);
