const source = new EventSource('/news');
source.onerror = () => console.log('lost');
source.onmessage = ({ data }) => {
  console.log(data);
  if (data === 'item 2') source.close();
};
