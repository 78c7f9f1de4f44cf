const SIZE = 500;

const opening = indexedDB.open('mail');
opening.onupgradeneeded = () => opening.result.createObjectStore('messages', { keyPath: 'id' }).createIndex('sender', 'sender');
opening.onsuccess = () => {
  const writing = opening.result.transaction('messages', 'readwrite');
  for (let id = 0; id < SIZE; id++) {
    writing.objectStore('messages').put({ id, sender: `user${id % 37}`, subject: `Subject ${id}`, labels: ['inbox'], sent: new Date(id) });
  }
  writing.oncomplete = () => {
    let count = 0;
    opening.result.transaction('messages').objectStore('messages').index('sender').openCursor().onsuccess = ({ target: { result } }) => {
      if (!result) return console.log(count);
      if (result.value.labels.includes('inbox')) count++;
      result.continue();
    };
  };
};
