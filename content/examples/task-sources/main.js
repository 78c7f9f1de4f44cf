addEventListener('message', function receive(event) {
  console.log(event.data);
});

postMessage('one', '*');
postMessage('two', '*');
postMessage('three', '*');
