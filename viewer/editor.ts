// The playground's editor. It is a bundle of its own, so that exported pages go without it.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { html } from '@codemirror/lang-html';
import { javascript } from '@codemirror/lang-javascript';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { SourceFile } from './formats';
import { highlighter } from './highlight';

export interface Mark {
  line: number;
  range: [number, number];
}

export interface EditorEvents {
  change(text: string): void;
  run(): void;
  pickLine(line: number): void;
}

export type Editor = ReturnType<typeof createEditor>;

declare global {
  interface Window {
    createEditor: typeof createEditor;
  }
}

const setMark = StateEffect.define<Mark | undefined>();

const markField = StateField.define({
  create: () => Decoration.none,
  update(old, { effects, docChanged, state }) {
    const effect = effects.find<StateEffect<Mark | undefined>>((each) => each.is(setMark));
    if (!effect) return docChanged ? Decoration.none : old;
    if (!effect.value || effect.value.line > state.doc.lines) return Decoration.none;
    const { from, length } = state.doc.line(effect.value.line);
    const [start, end] = effect.value.range.map((column) => from + Math.min(column, length));
    const statement = start < end ? [Decoration.mark({ class: 'statement' }).range(start, end)] : [];
    return Decoration.set([Decoration.line({ class: 'current' }).range(from), ...statement], true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

function createEditor(parent: HTMLElement, file: SourceFile, events: () => EditorEvents) {
  const run = () => (events().run(), true);
  const view = new EditorView({
    parent,
    doc: file.text,
    extensions: [
      lineNumbers({ domEventHandlers: { click: ({ state }, line) => (events().pickLine(state.doc.lineAt(line.from).number), true) } }),
      history(),
      indentOnInput(),
      bracketMatching(),
      keymap.of([{ key: 'Mod-Enter', run }, ...defaultKeymap, ...historyKeymap]),
      /\.html?$/i.test(file.name) ? html() : javascript({ typescript: file.name.endsWith('.ts') }),
      syntaxHighlighting(highlighter),
      markField,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': `Code of ${file.name}`, tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) events().change(state.doc.toString());
      }),
    ],
  });
  return {
    setText(text: string) {
      if (text !== view.state.doc.toString()) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    },
    mark(mark: Mark | undefined) {
      view.dispatch({ effects: setMark.of(mark) });
      if (!mark || mark.line > view.state.doc.lines || view.hasFocus) return;
      const { top, bottom } = view.lineBlockAt(view.state.doc.line(mark.line).from);
      const { scrollTop, clientHeight } = view.scrollDOM;
      if (top < scrollTop || bottom > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 3;
    },
    destroy() {
      view.destroy();
    },
  };
}

window.createEditor = createEditor;
