setTimeout(function egg() {
  console.log('egg is ready');
}, 300);

console.log('toast first');
