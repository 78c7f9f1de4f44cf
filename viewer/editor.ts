// The playground's editor. It is a bundle of its own, so that exported pages go without it.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { html } from '@codemirror/lang-html';
import { javascript } from '@codemirror/lang-javascript';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { EditorState, StateEffect, StateField } from '@codemirror/state';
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
  focus(): void;
}

export type Editor = ReturnType<typeof createEditor>;

declare global {
  interface Window {
    createEditor: typeof createEditor;
  }
}

const setMarks = StateEffect.define<{ mark?: Mark; found?: number }>();

const markField = StateField.define({
  create: () => Decoration.none,
  update(old, { effects, docChanged, state: { doc } }) {
    const marks = effects.find((each) => each.is(setMarks))?.value;
    if (!marks) return docChanged ? Decoration.none : old;
    const { mark, found } = marks;
    const ranges = found && found <= doc.lines ? [Decoration.line({ class: 'found' }).range(doc.line(found).from)] : [];
    if (mark && mark.line <= doc.lines) {
      const { from, length } = doc.line(mark.line);
      const [start, end] = mark.range.map((column) => from + Math.min(column, length));
      ranges.push(Decoration.line({ class: 'current' }).range(from));
      if (start < end) ranges.push(Decoration.mark({ class: 'statement' }).range(start, end));
    }
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

function stateOf(file: SourceFile, events: () => EditorEvents): EditorState {
  const run = () => (events().run(), true);
  return EditorState.create({
    doc: file.text,
    extensions: [
      lineNumbers({ domEventHandlers: { click: ({ state }, line) => (events().pickLine(state.doc.lineAt(line.from).number), true) } }),
      history(),
      indentOnInput(),
      bracketMatching(),
      // Escape is the viewer's: it leaves the editor.
      keymap.of([{ key: 'Mod-Enter', run }, ...defaultKeymap.filter(({ key }) => key !== 'Escape'), ...historyKeymap]),
      /\.html?$/i.test(file.name) ? html() : javascript({ typescript: /\.[cm]?ts$/.test(file.name) }),
      syntaxHighlighting(highlighter),
      markField,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': `Code of ${file.name}`, tabindex: '0' }),
      EditorView.domEventObservers({ focus: () => { events().focus(); } }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) events().change(state.doc.toString());
      }),
    ],
  });
}

function createEditor(parent: HTMLElement, events: () => EditorEvents) {
  const view = new EditorView({ parent });
  /** Each file keeps its selection, and what can be undone. */
  const states = new Map<string, EditorState>();
  let name = '';
  return {
    show(file: SourceFile) {
      const known = states.set(name, view.state).get(file.name);
      const state = known?.doc.eq(known.toText(file.text)) ? known : stateOf(file, events);
      if (state !== view.state) view.setState(state);
      name = file.name;
    },
    mark(mark?: Mark, found?: number) {
      view.dispatch({ effects: setMarks.of({ mark, found }) });
      const line = found ?? mark?.line;
      if (!line || line > view.state.doc.lines || view.hasFocus) return;
      const { from } = view.state.doc.line(line);
      // CodeMirror's own way would scroll the page as well.
      view.requestMeasure({
        key: states,
        read: () => view.lineBlockAt(Math.min(from, view.state.doc.length)),
        write({ top, bottom }) {
          const { scrollTop, clientHeight } = view.scrollDOM;
          if (top < scrollTop || bottom > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 3;
        },
      });
    },
    destroy() {
      view.destroy();
    },
  };
}

window.createEditor = createEditor;
