import { useEffect, useLayoutEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function App() {
  const [id, setId] = useState(0);
  const [user, setUser] = useState(null);
  console.log('render', id, user?.name ?? 'nobody');
  useLayoutEffect(() => console.log('layout', document.body.querySelector('main').innerHTML));
  useEffect(() => {
    console.log('effect', id);
    if (id) fetch('user.json').then((response) => response.json()).then(setUser);
    return () => console.log('cleanup', id);
  }, [id]);
  useEffect(() => void (user && console.log('done')), [user]);
  return (
    <main>
      <button className={id ? 'on' : 'off'} style={{ width: 80 + id }} onClick={() => setId(id + 1)}>load</button>
      <input type="checkbox" checked={id > 0} readOnly />
      <select value={id} onChange={() => {}}><option>0</option><option>1</option></select>
      <ul>{user?.tags.map((tag) => <li key={tag}>{tag}</li>)}</ul>
    </main>
  );
}

createRoot(document.getElementById('app')).render(<App />);
