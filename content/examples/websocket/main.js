new WebSocket('/live').onmessage = ({ data }) => console.log(data);
fetch('/price').then((response) => response.text()).then(console.log);
