import { useState } from 'preact/hooks';

const LONGEST = 2000;

/** Text that may be very long. It opens to show the rest. */
export function Long({ text }: { text: string }) {
  const [whole, setWhole] = useState<string>();
  if (text.length <= LONGEST || whole === text) return <>{text}</>;
  return (
    <>
      {text.slice(0, LONGEST)}{' '}
      <button class="link" onClick={() => { setWhole(text); }}>{(text.length - LONGEST).toLocaleString('en')} more characters</button>
    </>
  );
}
