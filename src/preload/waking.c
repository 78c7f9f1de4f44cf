/* The calls by which one thread wakes another. While none is made, nobody need look whether the
 * others are asleep. */
#include "preload/pool.h"
#include "preload/system/clock.h"
#include "preload/system/descriptors.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>

HOOK int pthread_cond_signal(pthread_cond_t *condition) {
    if (is_conductor && pool_takes_job(condition)) return 0;
    int status = REAL(pthread_cond_signal)(condition);
    if (!pool_is_handing_over()) world_stir();
    return status;
}

HOOK int pthread_cond_broadcast(pthread_cond_t *condition) {
    int status = REAL(pthread_cond_broadcast)(condition);
    world_stir();
    return status;
}

HOOK int sem_post(sem_t *semaphore) {
    int status = REAL(sem_post)(semaphore);
    world_stir();
    return status;
}

HOOK int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                        void *(*run)(void *), void *restrict argument) {
    int status = REAL(pthread_create)(thread, attributes, run, argument);
    world_stir();
    return status;
}

static long futex(long given[6]) {
    int operation = (int)given[1] & FUTEX_CMD_MASK;
    const struct timespec *timeout = (const struct timespec *)given[3];
    struct timespec real;
    int64_t duration = 0;
    if (timeout && operation == FUTEX_WAIT) {
        duration = GYRE_MIN(timeout->tv_sec, INT32_MAX) * SECOND + timeout->tv_nsec;
    } else if (timeout && operation == FUTEX_WAIT_BITSET) {
        duration = clock_really(given[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                                timeout, &real);
        timeout = &real;
    }
    long result =
        REAL(syscall)(SYS_futex, given[0], given[1], given[2], timeout, given[4], given[5]);
    if (result > 0) world_stir();
    if (result < 0 && errno == ETIMEDOUT) clock_waited(duration);
    return result;
}

HOOK long syscall(long number, ...) {
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < GYRE_COUNT(given); i++) given[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_futex) return futex(given);
    /* A ring would do I/O out of our sight, and could not be forked. */
    if (number == SYS_io_uring_setup) return fail_with(ENOSYS);
    if (number == SYS_statx) world->saw_file_times = true;
    if (number == SYS_close) descriptor_close((int)given[0]);
    return REAL(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
