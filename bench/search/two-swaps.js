// 200 tasks in 100 racing pairs. The bug needs two particular pairs swapped, and the pairs beside
// them left alone, so that swapping everything does not find it.
const swapped = [];
function race(pair) {
  let left = 2;
  const arrive = (isTimer) => () => {
    swapped[pair] ??= isTimer;
    if (--left) return;
    if (pair < 99) race(pair + 1);
    else if ([23, 71].every((at) => swapped[at] && !swapped[at - 1] && !swapped[at + 1])) throw new Error('found');
  };
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = arrive(false);
  port2.postMessage(0);
  setTimeout(arrive(true), 1);
}
race(0);
