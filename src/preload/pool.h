/* libuv's thread pool. The steered loop's jobs are taken as they are posted, and run one at a time
 * when the schedule says. */
#ifndef GYRE_PRELOAD_POOL_H
#define GYRE_PRELOAD_POOL_H

#include "preload/libuv.h"
#include "preload/system/hook.h"

typedef struct uv__work pool_job;

/* False if the pool does not work as expected. */
bool pool_attach(void);
/* The conductor is about to signal this. True if that was for a job, which is now ours. */
bool pool_takes_job(pthread_cond_t *condition);
bool pool_is_handing_over(void);

/* These two give NULL when there are no more. */
pool_job *pool_next_posted(void);
pool_job *pool_next_finished(void);
/* Returns when the job has finished, or has blocked. */
void pool_run(pool_job *job);
bool pool_has_blocked_job(void);
void pool_report(pool_job *job);

#endif
