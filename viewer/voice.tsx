// Labels and sentences in one of the three voices. src/view/narration.c fills in the same ones.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { content } from './embedded';
import type { Phrases, VoiceName } from './formats';
import { NONE, type Step } from './tables';
import { functionSteps, itemSteps, type Trace } from './trace';

const LONGEST_QUOTE = 60;
const LONGEST_TEXT = 200;

interface Topic {
  step?: Step;
  item?: number;
  callee?: number;
  amount?: number;
  /** Tells the item from another that has the same name. */
  detail?: string;
}

export const shorten = (text: string, most: number) => (text.length > most ? `${text.slice(0, most)}…` : text);
/** Backticks mark code in a sentence, so the program's own must not look like them. */
const quoted = (text: string, most: number) => shorten(text, most).replaceAll('`', '\0');

export class Voice {
  private readonly phrases: Phrases;

  constructor(readonly name: VoiceName) {
    this.phrases = content.voices[name];
  }

  /** With a name, the label of that queue, type or step of the loop, which may have none of its own. */
  label(key: string, name?: string): string {
    return this.phrases.labels[name === undefined ? key : `${key}:${name}`] ?? name ?? key;
  }

  say(section: 'why' | 'findings', key: string, trace: Trace, topic: Topic = {}): string {
    return this.sentence(this.phrases[section][key] ?? key, trace, topic);
  }

  narrate(trace: Trace, index: number): string {
    const step = trace.step(index);
    const topic: Topic = { step };
    let cases: string[] = [];
    if (itemSteps.includes(step.kind)) {
      const item = trace.item((topic.item = step.subject));
      cases = [`type ${item.type}`, item.queue.name];
    } else if (functionSteps.includes(step.kind) && trace.callee((topic.callee = step.subject)).isScript) {
      cases = ['script'];
    } else if (step.site !== NONE) {
      cases = ['placed'];
    }
    const { steps } = this.phrases;
    const particular = cases.map((each) => steps[`${step.kind}:${each}`]).find(Boolean);
    return this.sentence(particular ?? steps[step.kind] ?? step.kind, trace, topic);
  }

  itemName(trace: Trace, id: number, step?: Step): string {
    const { callee, type, site } = trace.item(id);
    if (callee !== NONE) return this.calleeName(trace, callee, 'waiting', step);
    const name = this.word('type', type, trace, { item: id });
    const place = step ? undefined : trace.place(site);
    return place ? `${name} from ${quoted(trace.files[place.file].name, LONGEST_TEXT)}:${place.line}` : name;
  }

  /** A step's sentence names no line but the one that the step marks. */
  private calleeName(trace: Trace, index: number, state: 'running' | 'waiting', step?: Step): string {
    const { name, file, line } = trace.callee(index);
    if (name) return `\`${quoted(name, LONGEST_QUOTE)}\``;
    const marked = step ? trace.place(step.site) : { file, line };
    const hasLine = file !== NONE && marked?.file === file && marked.line === line;
    return this.word('anonymous', hasLine ? (file ? 'elsewhere' : '') : state, trace, { callee: index, amount: line });
  }

  private word(key: string, special: string, trace: Trace, topic: Topic): string {
    const { words } = this.phrases;
    return this.fill(words[`${key}:${special}`] ?? words[key] ?? '', trace, topic);
  }

  private sentence(pattern: string, trace: Trace, topic: Topic): string {
    return this.fill(pattern, trace, topic).replace(/^[a-z]/, (first) => first.toUpperCase());
  }

  private fill(pattern: string, trace: Trace, topic: Topic): string {
    return pattern.replace(/\{(\w+)\}/g, (_, name: string) => String(this.value(name, trace, topic)));
  }

  private value(name: string, trace: Trace, { step, item = NONE, callee = NONE, amount = 0, detail }: Topic): string | number {
    const place = step && trace.place(step.site);
    switch (name) {
      case 'amount':
        return callee === NONE ? amount.toLocaleString('en') : amount;
      case 'fn':
        return this.calleeName(trace, callee, 'running', step);
      case 'file':
        return quoted(trace.files[place?.file ?? trace.callee(callee).file].name, LONGEST_TEXT);
      case 'item':
        return this.itemName(trace, item, step) + (detail ? ` (${quoted(detail, LONGEST_TEXT)})` : '');
      case 'type':
        return trace.item(item).type;
      case 'source':
        return trace.item(item).queue.name;
      case 'queue':
        return this.word('queue', trace.item(item).queue.name, trace, { item });
      case 'timeout':
        return Math.max(0, trace.item(item).timeoutMs);
      case 'text':
        return quoted(trace.string(step?.subject ?? NONE), LONGEST_TEXT);
      case 'line':
        return place?.line ?? '';
      default:
        return place ? quoted(trace.code(place), LONGEST_QUOTE) : '';
    }
  }
}

export const VoiceContext = createContext(new Voice('developer'));
export const useVoice = () => useContext(VoiceContext);

/** A sentence, with what stands in backticks set as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split('`').map((part, index) => (index % 2 ? <code>{part.replaceAll('\0', '`')}</code> : part))}</>;
}
