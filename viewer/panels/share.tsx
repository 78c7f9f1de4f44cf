// Ways to hand on the screen: a link from the playground, and a frame from a page that stands alone.
import { useEffect, useState } from 'preact/hooks';
import { formatAddress } from '../address';
import type { Navigation } from '../navigation';
import type { Session } from '../session';
import { useVoice } from '../voice';
import { Dialog } from './dialog';

interface Props {
  session: Session;
  navigation: Navigation;
}

const STATUS_MS = 4000;

export const linkWith = (hash: string) => new URL(hash, location.href).href;
const copy = async (text: string) => navigator.clipboard.writeText(text);

export function Share({ session, navigation }: Props) {
  const [status, setStatus] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => { setStatus(''); }, STATUS_MS);
    return () => { clearTimeout(timer); };
  }, [status]);
  const share = async () => {
    const link = navigation.share();
    if (link) setStatus(await copy(link).then(() => 'Link copied', () => 'Link is in the address bar'));
    else session.fail('This program is too large for a link. Save its files, and write a page with gyre view FILE -o OUT.html.');
  };
  return <button disabled={!navigation.subject.program} onClick={() => void share()} aria-live="polite">{status || 'Share'}</button>;
}

export function Embed({ navigation }: Props) {
  const voice = useVoice();
  const [code, setCode] = useState('');
  const [status, setStatus] = useState('');
  const open = () => {
    const { kept: { view = '', skip }, ...place } = navigation.address();
    const src = linkWith(formatAddress({ ...place, kept: { view: /^(glossary|lessons)/.test(view) ? 'picture' : view, skip, voice: voice.name, compact: '1' } }));
    const frame = Object.assign(document.createElement('iframe'), { title: 'The event loop, step by step', width: '800', height: '450' });
    frame.setAttribute('src', src);
    setCode(frame.outerHTML);
    setStatus('');
  };
  return (
    <>
      <button aria-haspopup="dialog" onClick={open}>Embed</button>
      {code && (
        <Dialog title="Embed this picture" closed={() => { setCode(''); }}>
          <p>Paste this into a slide or a blog.{location.protocol === 'file:' && ' For others to see it, publish this page and use its address there.'}</p>
          <textarea aria-label="HTML of the frame" readOnly rows={5} value={code} />
          <button class="primary" data-first aria-live="polite" onClick={() => void copy(code).then(() => 'Copied', () => 'Select it, and copy').then(setStatus)}>{status || 'Copy'}</button>
        </Dialog>
      )}
    </>
  );
}
