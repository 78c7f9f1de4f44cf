function sauce() {
  console.log('sauce');
}

function pasta() {
  sauce();
  console.log('pasta');
}

pasta();
console.log('done');
