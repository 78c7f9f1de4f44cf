import { useState } from 'preact/hooks';

const LONGEST = 2000;

function Folded({ text }: { text: string }) {
  const [whole, setWhole] = useState<string>();
  if (whole === text) return <>{text}</>;
  return <>{text.slice(0, LONGEST)} <button class="link" onClick={() => { setWhole(text); }}>{(text.length - LONGEST).toLocaleString('en')} more characters</button></>;
}

/** Very long text is cut, and opens to show the rest. */
export const foldIfLong = (text: string) => (text.length > LONGEST ? <Folded text={text} /> : text);
