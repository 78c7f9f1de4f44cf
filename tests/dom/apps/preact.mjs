import { h, render } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

function App() {
  const [id, setId] = useState(0);
  const [user, setUser] = useState(null);
  console.log('render', id, user?.name ?? 'nobody');
  useLayoutEffect(() => console.log('layout', document.querySelector('main').innerHTML));
  useEffect(() => {
    if (id) fetch('user.json').then((response) => response.json()).then(setUser);
  }, [id]);
  useEffect(() => void (user && console.log('done')), [user]);
  return h(
    'main',
    null,
    h('button', { class: id ? 'on' : 'off', style: { width: `${80 + id}px` }, onClick: () => setId(id + 1) }, 'load'),
    h('ul', null, user?.tags.map((tag) => h('li', { key: tag }, tag))),
  );
}

render(h(App), document.getElementById('app'));
