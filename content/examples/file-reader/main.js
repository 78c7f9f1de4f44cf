for (const text of ['one', 'two']) {
  const reader = new FileReader();
  reader.onload = () => console.log(reader.result);
  reader.readAsText(new Blob([text]));
}
