// Every program that was typed in the playground. Only its author removes one.
import { isProgram, isSameProgram } from './address';
import type { Program } from './formats';
import { forget, recallJson, remember, rememberedKeys } from './storage';

export interface StoredDraft {
  id: string;
  /** In ms since 1970. */
  savedAt: number;
  program: Program;
}

const VERSION = 1;
const PREFIX = 'draft.';

export function findDraft(id: string): StoredDraft | undefined {
  const { version, savedAt, program } = Object(recallJson(PREFIX + id)) as Record<string, unknown>;
  return version === VERSION && isProgram(program) ? { id, savedAt: Number(savedAt), program } : undefined;
}

/** The newest first. */
export function listDrafts(): StoredDraft[] {
  const ids = rememberedKeys().filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  return ids.flatMap((id) => findDraft(id) ?? []).sort((a, b) => b.savedAt - a.savedAt);
}

/** Takes the place of `earlier`, unless another tab has changed that since. Undefined if it cannot be stored. */
export function saveDraft(program: Program, earlier?: StoredDraft): StoredDraft | undefined {
  const savedAt = Date.now();
  const isOurs = earlier && isSameProgram(findDraft(earlier.id)?.program, earlier.program);
  const id = isOurs ? earlier.id : savedAt.toString(36) + Math.random().toString(36).slice(2, 8);
  return remember(PREFIX + id, JSON.stringify({ version: VERSION, savedAt, program })) ? { id, savedAt, program } : undefined;
}

export function removeDraft(id: string): void {
  forget(PREFIX + id);
}

/** gyre 0.1 stored one draft for each tab. */
export function adoptDraftOfTab(): void {
  const program = recallJson('draft', 'sessionStorage');
  if (isProgram(program) && saveDraft(program)) forget('draft', 'sessionStorage');
}
