// Reads the rows of a trace's flat tables. -1 stands for no row.
import type { RawTrace } from './formats';

export const NONE = -1;
export const STEP_FIELDS = 6;
export const ITEM_FIELDS = 10;
const [CLAMPED, BOUND_MATTERED, QUIET, HELD] = [1, 2, 4, 8];

export interface Place {
  file: number;
  line: number;
  endLine: number;
  /** In bytes. */
  columns?: [number, number];
}

export type Item = ReturnType<Tables['item']>;
export type Step = ReturnType<Tables['step']>;
export type Choice = Tables['choices'][number];

const rows = (table: number[], width: number) =>
  Array.from({ length: table.length / width }, (_, row) => table.slice(row * width, (row + 1) * width));

export class Tables {
  readonly length: number;
  readonly files;
  readonly queues;
  readonly choices;

  constructor(readonly raw: RawTrace) {
    this.length = raw.steps.length / STEP_FIELDS;
    this.files = rows(raw.files, 2).map(([name, index]) => {
      const text = this.string(index).replaceAll('\r\n', '\n');
      return { name: this.string(name), text, lines: text.replace(/\n$/, '').split('\n') };
    });
    this.queues = rows(raw.queues, 3).map(([name, loopStep, holdsMicrotasks]) => ({
      name: this.string(name),
      loopStep,
      holdsMicrotasks: holdsMicrotasks === 1,
    }));
    this.choices = raw.choices.map((choice) => ({
      ...choice,
      options: rows(choice.options, 4).map(([item, madeLate, lateness, schedule]) => ({
        item,
        madeLate,
        lateMs: Math.floor(lateness / 1000),
        schedule: this.string(schedule),
      })),
    }));
  }

  string(index: number): string {
    return index === NONE ? '' : this.raw.strings[index];
  }

  kind(index: number): string {
    return this.raw.kinds[this.raw.steps[index * STEP_FIELDS]];
  }

  step(index: number) {
    const [, lane, subject, site, via] = this.raw.steps.slice(index * STEP_FIELDS, (index + 1) * STEP_FIELDS);
    return { index, kind: this.kind(index), lane, subject, site, via: this.string(via) };
  }

  item(id: number) {
    const row = this.raw.items.slice(id * ITEM_FIELDS, (id + 1) * ITEM_FIELDS);
    const [lane, queue, type, callee, site, parent, flags, work, due, timeoutMs] = row;
    return {
      id,
      lane,
      queue: this.queues[queue],
      type: this.string(type),
      callee,
      site,
      parent,
      clamped: (flags & CLAMPED) !== 0,
      boundMattered: (flags & BOUND_MATTERED) !== 0,
      quiet: (flags & QUIET) !== 0,
      held: (flags & HELD) !== 0,
      workMs: work / 1000,
      dueMs: due / 1000,
      timeoutMs,
    };
  }

  callee(index: number) {
    const [name, file, line] = this.raw.functions.slice(index * 3, index * 3 + 3);
    return { name: this.string(name), file, line, isScript: file !== NONE && name === this.raw.files[file * 2] };
  }

  place(site: number): Place | undefined {
    if (site === NONE) return undefined;
    const [file, line, column, endLine, endColumn] = this.raw.sites.slice(site * 5, site * 5 + 5);
    return { file, line, endLine, columns: [column, endColumn] };
  }

  code(place: Place): string {
    return (this.files[place.file].lines[place.line - 1] ?? '').slice(...this.range(place));
  }

  /** The part of its first line that a place covers, in UTF-16 units. */
  range({ file, line, endLine, columns }: Place): [number, number] {
    const text = this.files[file].lines[line - 1] ?? '';
    if (!columns) return [0, 0];
    const bytes = new TextEncoder().encode(text);
    const units = (column: number) => new TextDecoder().decode(bytes.subarray(0, column)).length;
    return [units(columns[0]), endLine === line ? units(columns[1]) : text.length];
  }
}
