const response = await fetch('word.txt');
for await (const bytes of response.body) console.log(new TextDecoder().decode(bytes));
