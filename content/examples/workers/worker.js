onmessage = function double({ data }) {
  postMessage(data * 2);
};
