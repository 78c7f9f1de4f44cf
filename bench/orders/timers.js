// Eight timers with falling timeouts may fire in any order. The rows stand for an application's
// state: about 8 MB of heap, a little of which each timer changes.
const rows = Array.from({ length: 42000 }, (_, id) => ({ id, name: `row ${id}`, hits: 0 }));
const order = [];
for (let timer = 8; timer > 0; timer--) {
  setTimeout(() => {
    rows[timer * 5000].hits++;
    if (order.push(timer) === 8) console.log(order.join(''));
  }, timer);
}
