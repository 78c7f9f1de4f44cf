const SIZE = 100;

const read = (blob) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result);
  reader.readAsText(blob);
});

const blobs = Array.from({ length: SIZE }, (_, i) => new Blob([`row ${i},`.repeat(200)]));
Promise.all(blobs.map(read)).then((texts) => console.log(texts.filter((text) => text.startsWith('row')).length));
