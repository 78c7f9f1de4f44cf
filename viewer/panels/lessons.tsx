// A teacher's course: its contents, and the notes of each lesson.
import type { Lesson } from '../formats';
import { linkTo, notesOf } from '../markdown';
import { course } from '../sources';
import { canBePredicted } from './predict';

const isIntroduction = ({ id, picture }: Lesson) => !picture && /^(readme|index)\.[^./]+$/i.test(id);
const introduction = course?.lessons.find(isIntroduction);
const lessons = course?.lessons.filter((lesson) => lesson !== introduction) ?? [];

const Notes = ({ lesson }: { lesson: Lesson }) => <div class="markdown" dangerouslySetInnerHTML={{ __html: notesOf(lesson).html }} />;

function Neighbours({ lesson }: { lesson: Lesson }) {
  const index = lessons.indexOf(lesson);
  return (
    <nav class="neighbours" aria-label="Lessons nearby">
      {index > 0 && <a href={linkTo(lessons[index - 1])}>Previous</a>}
      <span class="more">{index + 1} of {lessons.length}</span>
      {index + 1 < lessons.length && <a href={linkTo(lessons[index + 1])}>Next</a>}
    </nav>
  );
}

/** Beside the picture the notes start closed, if they have been shown with the question. */
export function LessonNotes({ lesson, view }: { lesson: Lesson; view: string }) {
  const { title, html } = notesOf(lesson);
  const options = !course?.is_report && / (--.*)/.exec(lesson.picture?.command ?? '')?.[1];
  const isOpen = view === 'predict' || !lesson.picture || (!course?.is_report && !canBePredicted(lesson.picture));
  return (
    <section class="panel lesson" aria-label="Lesson" tabIndex={0}>
      <Neighbours lesson={lesson} />
      {html.trim() ? <details open={isOpen}><summary><h2>{title}</h2></summary><Notes lesson={lesson} /></details> : <h2>{title}</h2>}
      {options && <p class="more">It runs with <code>{options}</code></p>}
    </section>
  );
}

export function Lessons({ lesson }: { lesson?: Lesson }) {
  const reading = lesson && !lesson.picture ? lesson : introduction;
  return (
    <main class="lessons">
      <article class="panel">
        <div>
          {reading && reading !== introduction && <Neighbours lesson={reading} />}
          <h2>{reading ? notesOf(reading).title : 'Lessons'}</h2>
          {reading ? <Notes lesson={reading} /> : <p>In each lesson, predict the order of the output. Then watch why it is so.</p>}
        </div>
        <nav aria-label="Contents">
          {introduction && reading !== introduction && <a href={linkTo(introduction)}>{notesOf(introduction).title}</a>}
          <ol>{lessons.map((each) => <li><a href={linkTo(each)} aria-current={each === lesson ? 'page' : undefined}>{notesOf(each).title}</a></li>)}</ol>
        </nav>
      </article>
    </main>
  );
}
