import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from '../icons';

interface Props {
  title: string;
  closed: () => void;
  children: ComponentChildren;
}

/** It is open for as long as it is drawn. The element marked `data-first` gets the focus, and the opener gets it back. */
export function Dialog({ title, closed, children }: Props) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const { current } = dialog;
    current?.showModal();
    current?.querySelector<HTMLElement>('[data-first]')?.focus();
    return () => current?.close();
  }, []);
  const click = ({ target }: MouseEvent) => {
    if (target === dialog.current || (target instanceof Element && target.closest('a'))) closed();
  };
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={closed} onCancel={closed} onClick={click}>
      <div>
        <header><h2 id={id}>{title}</h2><IconButton icon="close" label="Close" kind="quiet" act={closed} /></header>
        {children}
      </div>
    </dialog>
  );
}
