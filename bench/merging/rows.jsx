import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Row({ id }) {
  const [item, setItem] = useState(null);
  useEffect(() => {
    fetch(`items/${id}.json`).then((response) => response.json()).then(setItem);
  }, [id]);
  return <li>{item ? item.name : 'Loading'}</li>;
}

const ids = Array.from({ length: SIZE }, (_, id) => id);
createRoot(document.getElementById('app')).render(<ul>{ids.map((id) => <Row key={id} id={id} />)}</ul>);
