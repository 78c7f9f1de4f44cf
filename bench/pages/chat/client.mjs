const response = await fetch('http://gyre.test/chat', { method: 'POST', body: JSON.stringify({ words: 50 }) });
const words = [];
let unfinished = '';
for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
  const lines = (unfinished + text).split('\n');
  unfinished = lines.pop();
  for (const line of lines) words.push(JSON.parse(line).word);
}
console.log(words.length, 'words');
