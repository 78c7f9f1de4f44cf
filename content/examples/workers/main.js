const worker = new Worker('worker.js');
worker.onmessage = function answer({ data }) {
  console.log('the answer is', data);
};

worker.postMessage(21);
console.log('asked');
