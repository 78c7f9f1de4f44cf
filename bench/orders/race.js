// Each job sleeps less than the one before it, so the standard lets them finish in any order.
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const order = [];
async function job(id) {
  await sleep(id);
  order.push(id);
}
Promise.all([8, 7, 6, 5, 4, 3, 2, 1].map(job)).then(() => console.log(order.join('')));
