const bell = new EventTarget();
for (const name of ['first', 'second']) {
  bell.addEventListener('ring', function listener() {
    console.log(name);
    queueMicrotask(() => console.log('microtask of', name));
  });
}

bell.dispatchEvent(new Event('ring'));
