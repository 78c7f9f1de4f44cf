// The words of `gyre check`, which sets lines of the program between its sentences.
const SOURCE_LINE = /^ +(\d+) \| (.*)/;

export function SourceLine({ number, text }: { number: number | string; text: string }) {
  return <code class="source-line"><span>{number}</span>{text}</code>;
}

export function Account({ text }: { text?: string }) {
  // A line that is indented, and follows one that is not, goes on with that one.
  const lines = text?.replace(/^(- .*)\n {2}/gm, '$1 ').split('\n').filter(Boolean) ?? [];
  if (!lines.length) return null;
  return (
    <div class="account">
      {lines.map((line) => {
        const source = SOURCE_LINE.exec(line);
        return source ? <SourceLine number={source[1]} text={source[2]} /> : <p>{line.replace(/^(- | +)/, '')}</p>;
      })}
    </div>
  );
}
