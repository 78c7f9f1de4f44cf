/* Puts the disk back, by the journals that src/preload/system/journal.c writes. */
#ifndef GYRE_LIVE_PROCESS_UNDO_H
#define GYRE_LIVE_PROCESS_UNDO_H

#include <stdint.h>

/* Whatever wrote the journal must have stopped. It is removed afterwards. */
void gyre_live_undo(const char *run_folder, uint32_t journal);
void gyre_live_undo_all(const char *run_folder); /* The newest first. */
void gyre_live_remove_tree(const char *path);

#endif
