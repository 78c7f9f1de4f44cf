// A server that reads a file for each request, and a client that asks it three things at once.
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { readFile } = require('node:fs/promises');
const http = require('node:http');
const { join } = require('node:path');
const { json } = require('node:stream/consumers');

const createShop = () => http.createServer(async (request, response) => {
  const prices = JSON.parse(await readFile(join(__dirname, 'prices.json'), 'utf8'));
  response.end(JSON.stringify({ price: prices[request.url.slice(1)] }));
});

async function priceOf(port, item) {
  const [response] = await once(http.get({ host: '127.0.0.1', port, path: `/${item}` }), 'response');
  return (await json(response)).price;
}

exports.check = async () => {
  const server = createShop().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const prices = await Promise.all(['tea', 'jam', 'bread'].map((item) => priceOf(server.address().port, item)));
  server.close();
  assert.equal(prices.reduce((sum, price) => sum + price), 9);
};
