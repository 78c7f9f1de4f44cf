export default {
  fetch(request) {
    if (!request.headers.has('upgrade')) return new Response('old price');
    const [client, server] = Object.values(new WebSocketPair());
    server.accept();
    setTimeout(() => server.send('new price'), 20);
    return new Response(null, { status: 101, webSocket: client });
  },
};
