// What gyre hands the viewer. docs/picture-formats.md describes each of these.

interface RawChoice {
  kind: string;
  step: number;
  departure: number;
  count: number;
  taken: number;
  options: number[];
}

export interface Finding {
  kind: string;
  step: number;
  item: number;
  amount: number;
  count: number;
}

/** A run, and the culprit that goes first in it. A text that is not known is empty. */
export interface RaceSide {
  schedule: string;
  step: number;
  name: string;
  file: string;
  line: number;
  detail: string;
  condition: string;
}

export interface Race {
  /** The usual order is first. */
  sides: [RaceSide, RaceSide];
  why: string;
}

export interface RawTrace {
  version: number;
  schedule: string;
  clock: 'virtual' | 'real';
  choices_end: number;
  kinds: string[];
  strings: string[];
  lanes: number[];
  loop_steps: number[];
  notes: number[];
  library?: number[];
  sheets?: number[];
  queues: number[];
  files: number[];
  sites: number[];
  functions: number[];
  items: number[];
  steps: number[];
  choices: RawChoice[];
  findings: Finding[];
  race?: Race;
}

export interface Outcome {
  output: string[];
  console?: string[];
  errors?: string[];
  error_report?: string;
  dom?: string;
  late_ms: number;
  count: number;
  schedule: string;
  departure?: string;
}

export interface Search {
  verdict: string;
  complete: boolean;
  schedules: number;
  found: number;
  sampled: string[];
  bounds: { late_ms: number | null; mattered: boolean };
  has_gaps: boolean;
  /** These three are the words of `gyre check`. There is an account for each of the first outcomes. */
  headline: string;
  untried: string;
  accounts: string[];
  outcomes: Outcome[];
}

export interface Searches {
  check: Search;
  strict?: Search;
  /** `pairs[late][early]` is the rule that ordered those two lines of the usual outcome. */
  reasons?: { rules: { entry: string; text: string }[]; pairs: number[][] };
}

export interface Picture extends Partial<Searches> {
  command: string;
  run: RawTrace;
  other_runs: Record<string, RawTrace | undefined>;
}

export interface SourceFile {
  name: string;
  text: string;
}

/** The first file is the one that runs. */
export interface Program {
  files: SourceFile[];
  options: string[];
}

/** A lesson has a program, notes in Markdown, or both. Its ID is its path in the teacher's folder. */
export interface Lesson {
  id: string;
  title?: string;
  notes?: { name: string; text: string };
  picture?: Picture;
}

export interface Course {
  /** Its lessons are the findings of `gyre test`. */
  is_report?: boolean;
  lessons: Lesson[];
  /** data: URLs, by path. */
  images: Record<string, string | undefined>;
}

export type Start =
  | { mode: 'playground' }
  | { mode: 'export'; picture: Picture }
  | { mode: 'site'; pictures: Record<string, Picture | undefined>; course?: Course };

export const voiceNames = ['kitchen', 'developer', 'spec'] as const;
export type VoiceName = (typeof voiceNames)[number];
export type Phrases = Record<'labels' | 'words' | 'steps' | 'why' | 'findings', Record<string, string | undefined>>;

export interface Entry extends Record<VoiceName, string> {
  id: string;
  /** Only the rules of the loop itself are numbered. They come first. */
  rule?: number;
  title: string;
  names: string[];
  links: { text: string; url: string }[];
  example: Program & { output: string[] };
}

export interface Content {
  voices: Record<VoiceName, Phrases>;
  glossary: Entry[];
}
