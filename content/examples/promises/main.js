const later = new Promise((resolve) => {
  console.log('executor');
  setTimeout(resolve, 50);
});

later.then(() => console.log('settled later'));
Promise.resolve().then(() => console.log('already settled'));
console.log('script ends');
