const { port1, port2 } = new MessageChannel();
port1.onmessage = ({ data }) => {
  if (data < 300_000) return port2.postMessage(data + 1);
  console.log('done');
  port1.close();
};
port2.postMessage(1);
