let count = 0;

function next() {
  console.log('timer', ++count);
  if (count < 8) setTimeout(next, 0);
}
setTimeout(next, 0);
