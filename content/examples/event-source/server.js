export default {
  fetch(request) {
    const id = Number(request.headers.get('last-event-id')) + 1;
    return new Response(`id: ${id}\ndata: item ${id}\n\n`, { headers: { 'content-type': 'text/event-stream' } });
  },
};
