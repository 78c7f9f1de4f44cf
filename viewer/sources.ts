// What an address can name: the glossary's examples, a teacher's lessons and the reader's own drafts.
import { findDraft, listDrafts } from './drafts';
import { content, start } from './embedded';
import type { Lesson, Picture, Program } from './formats';
import { canBePredicted } from './panels/predict';

/** The playground has programs, and other pages have pictures. A lesson that is only notes has neither. */
export interface Subject {
  source?: string;
  program?: Program;
  picture?: Picture;
  lesson?: Lesson;
}

const FIRST_EXAMPLE = 'example/event-loop';
export const course = start.mode === 'site' ? start.course : undefined;

export function subjectOf(source: string): Subject {
  const [kind] = source.split('/');
  const id = source.slice(kind.length + 1);
  const lesson = kind === 'lesson' ? course?.lessons.find((each) => each.id === id) : undefined;
  const example = kind === 'example' ? content.glossary.find((each) => each.id === id)?.example : undefined;
  const draft = kind === 'draft' && start.mode === 'playground' ? findDraft(id) : undefined;
  if (lesson) return { source, lesson, picture: lesson.picture };
  if (draft) return { program: draft.program };
  if (example && start.mode === 'site') return { source, picture: start.pictures[id] };
  if (example && start.mode === 'playground') return { source, program: { files: example.files, options: example.options } };
  throw new Error(`There is no ${kind} “${id}”.`);
}

/** What a page shows if its address names nothing. */
export function firstSubject(): Subject {
  if (start.mode === 'export') return { picture: start.picture };
  if (start.mode === 'site') return { picture: (course?.lessons.find(({ picture }) => picture) ?? subjectOf(FIRST_EXAMPLE)).picture };
  const draft = listDrafts().at(0);
  return draft ? { program: draft.program } : subjectOf(FIRST_EXAMPLE);
}

export function firstView({ source, lesson }: Subject): string {
  if (lesson && !lesson.picture) return 'lessons';
  if (lesson?.picture && !course?.is_report && canBePredicted(lesson.picture)) return 'predict';
  if (source || start.mode !== 'site') return 'picture';
  return course ? 'lessons' : 'glossary';
}
