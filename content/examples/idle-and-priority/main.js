requestIdleCallback(() => console.log('idle'));

function post(priority) {
  const task = () => console.log(priority);
  scheduler.postTask(task, { priority });
}
post('background');
post('user-visible');
post('user-blocking');
