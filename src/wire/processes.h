/* Lists from /proc, with no allocation, as other threads may be parked. gyre itself uses these too.
 */
#ifndef GYRE_WIRE_PROCESSES_H
#define GYRE_WIRE_PROCESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { GYRE_MOST_IDS = 1024 };

typedef struct {
    size_t count;
    int items[GYRE_MOST_IDS];
} gyre_ids;

/* The entries of a folder that are named by numbers. False if there are too many. */
bool gyre_list_numbers(const char *folder, gyre_ids *out);
void gyre_list_threads(pid_t process, gyre_ids *out);
void gyre_list_children(pid_t process, gyre_ids *out);
bool gyre_thread_is_awake(pid_t process, pid_t thread);
bool gyre_process_has_ended(pid_t process);
/* Returns when none is left running. Orphans must come to `process`, as a subreaper. */
void gyre_kill_descendants(pid_t process);
/* Returns the length of what it read, which ends in a NUL. */
size_t gyre_read_proc(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
