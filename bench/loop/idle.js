setTimeout(() => console.log('done'), 2000);
