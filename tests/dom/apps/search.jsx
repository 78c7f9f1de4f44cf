// A search box that may show the answer to an older query, unless the build defines FIXED as true.
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

function Search() {
  const [query, setQuery] = useState('');
  const [results, setResults] = useState('');
  useEffect(() => {
    let stale = false;
    if (query) fetch(`${query}.txt`).then((response) => response.text()).then((text) => stale || setResults(text));
    return () => void (stale = FIXED);
  }, [query]);
  return (
    <>
      <input value={query} onChange={(event) => setQuery(event.target.value)} />
      <p>{results}</p>
    </>
  );
}

createRoot(document.getElementById('app')).render(<Search />);
