setTimeout(() => console.log('done'));
Promise.resolve().then(() => {});
