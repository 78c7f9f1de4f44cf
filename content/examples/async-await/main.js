async function bake() {
  console.log('knead');
  await null;
  console.log('bake');
}

bake();
console.log('wash up');
