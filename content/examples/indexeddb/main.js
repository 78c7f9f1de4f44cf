const opening = indexedDB.open('notes');
opening.onupgradeneeded = () => opening.result.createObjectStore('notes');

opening.onsuccess = async function opened() {
  const notes = opening.result.transaction('notes', 'readwrite').objectStore('notes');
  await null;
  notes.put('first', 1);
  console.log('after a microtask: saved');

  await new Promise((resolve) => setTimeout(resolve));
  try {
    notes.put('second', 2);
  } catch (error) {
    console.log('after a timer:', error.name);
  }
};
