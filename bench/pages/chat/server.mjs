export default {
  async fetch(request) {
    let { words } = await request.json();
    const lines = new ReadableStream({ pull: (out) => (words-- ? out.enqueue(`{"word":"w${words}"}\n`) : out.close()) });
    return new Response(lines.pipeThrough(new TextEncoderStream()));
  },
};
