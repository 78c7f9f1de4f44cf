/* libuv times its loop by the coarse clock if that is said to be exact enough, so here the coarse
 * clock is the timers' alone. Virtual time must not depend on how often V8 reads the fine one,
 * which it does whenever it collects garbage. */
#include "preload/system/clock.h"

#include "preload/system/upcalls.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

/* After this many readings in one callback, script must be waiting for time to pass. */
enum { FREE_DATE_READINGS = 2000, FREE_FINE_READINGS = 50000 };
#define BUSY_STEP (5 * US)

static THREAD_LOCAL uint32_t date_readings, fine_readings;
static _Atomic int64_t dither; /* So that two fine readings are never the same. */
static const _Atomic int64_t *runner_pause;
static int64_t earlier_pauses; /* Those from before this process was patient. */

static int64_t nanoseconds(const struct timespec *time) {
    return time->tv_sec > NEVER / SECOND / 2 ? NEVER / 2 : time->tv_sec * SECOND + time->tv_nsec;
}

static struct timespec timespec_of(int64_t time) {
    return (struct timespec){time / SECOND, time % SECOND};
}

static int64_t read_real(clockid_t clock) {
    struct timespec time;
    REAL(clock_gettime)(clock, &time);
    return nanoseconds(&time);
}

int64_t real_now(void) {
    return read_real(CLOCK_MONOTONIC);
}

void real_sleep(int64_t duration) {
    struct timespec time = timespec_of(duration);
    REAL(nanosleep)(&time, NULL);
}

static int64_t steady(void) {
    return world->is_virtual ? world->now : real_now() + world->offset;
}

static int64_t date(void) {
    return world->is_shared ? steady() + world->wall : read_real(CLOCK_REALTIME);
}

void clock_set_virtual(bool is_virtual) {
    int64_t now = (steady() / MS + 1) * MS;
    world->now = now;
    world->offset = now - real_now();
    world->lead = 0;
    world->is_virtual = is_virtual;
}

void clock_set_date(void) {
    world->wall = (read_real(CLOCK_REALTIME) - steady()) / MS * MS + MS;
}

void clock_advance_to(int64_t time) {
    for (int64_t now = world->now; now < time;)
        if (atomic_compare_exchange_weak(&world->now, &now, time)) return;
}

void clock_forget_readings(void) {
    date_readings = fine_readings = 0;
}

void clock_waited(int64_t duration) {
    if (has_loop && world->is_virtual && !(is_conductor && world->is_conducting))
        world->now += duration;
}

static int64_t read_patiently(void) {
    int64_t pause = *runner_pause;
    return pause < 0 ? -pause : real_now() - pause;
}

void clock_set_patient(bool is_patient) {
    char path[2 * SHORT_PATH];
    snprintf(path, sizeof path, "%s/" GYRE_PAUSE_FILE, run_folder);
    int fd = is_patient ? REAL(open)(path, O_RDONLY | O_CLOEXEC) : -1;
    void *mapped =
        fd < 0 ? MAP_FAILED : REAL(mmap)(NULL, sizeof(int64_t), PROT_READ, MAP_SHARED, fd, 0);
    runner_pause = mapped == MAP_FAILED ? NULL : mapped;
    if (runner_pause) earlier_pauses = real_now() - read_patiently() + MS;
    if (fd >= 0) REAL(close)(fd);
}

static int64_t read_for_timers(void) {
    if (runner_pause) return read_patiently() + earlier_pauses;
    if (is_conductor && world->is_virtual) pauses_at_reading();
    return steady() + world->lead;
}

static void count_reading(uint32_t *readings, uint32_t free_ones) {
    if (has_loop && world->is_virtual && ++*readings > free_ones) world->now += BUSY_STEP;
}

static int64_t read_date(void) {
    count_reading(&date_readings, FREE_DATE_READINGS);
    return date();
}

static int64_t read_fine(void) {
    count_reading(&fine_readings, FREE_FINE_READINGS);
    return steady() + (has_loop && world->is_virtual ? ++dither : dither);
}

HOOK int clock_gettime(clockid_t clock, struct timespec *time) {
    switch (clock) {
    case CLOCK_MONOTONIC_COARSE: *time = timespec_of(read_for_timers()); return 0;
    case CLOCK_MONOTONIC: *time = timespec_of(read_fine()); return 0;
    case CLOCK_REALTIME: *time = timespec_of(date()); return 0;
    default: return REAL(clock_gettime)(clock, time);
    }
}

HOOK int clock_getres(clockid_t clock, struct timespec *resolution) {
    return REAL(clock_getres)(clock == CLOCK_MONOTONIC_COARSE ? CLOCK_MONOTONIC : clock,
                              resolution);
}

/* Under another name in C, as versions of glibc differ on the type of `zone`. */
HOOK int time_of_day(struct timeval *time, void *zone) __asm__("gettimeofday");
HOOK int time_of_day(struct timeval *time, void *zone) {
    int64_t now = read_date();
    *time = (struct timeval){now / SECOND, now % SECOND / US};
    return 0;
}

HOOK time_t time(time_t *out) {
    time_t now = date() / SECOND;
    return out ? *out = now : now;
}

/* Waits that end at a time by the program's clock, which the kernel does not know. */

int64_t clock_really(clockid_t clock, const struct timespec *deadline, struct timespec *real) {
    int64_t left = nanoseconds(deadline) - (clock == CLOCK_REALTIME ? date() : steady() + dither);
    left = GYRE_MAX(left, 0);
    *real = timespec_of(read_real(clock) + left);
    return left;
}

static int end_wait(int error, int64_t duration) {
    if (error == ETIMEDOUT) clock_waited(duration);
    return error;
}

/* A condition's own clock is private to it, but no steady time is anywhere near the date. */
HOOK int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                                const struct timespec *restrict deadline) {
    struct timespec real;
    clockid_t clock = nanoseconds(deadline) > date() / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    int64_t left = clock_really(clock, deadline, &real);
    return end_wait(REAL(pthread_cond_timedwait)(condition, mutex, &real), left);
}

#if !__GLIBC_PREREQ(2, 30)
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
#endif
HOOK int pthread_cond_clockwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                                clockid_t clock, const struct timespec *restrict deadline) {
    struct timespec real;
    int64_t left = clock_really(clock, deadline, &real);
    int (*wait)(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *) =
        dlsym(RTLD_NEXT, "pthread_cond_clockwait");
    return end_wait(wait(condition, mutex, clock, &real), left);
}

HOOK int sem_timedwait(sem_t *restrict semaphore, const struct timespec *restrict deadline) {
    struct timespec real;
    int64_t left = clock_really(CLOCK_REALTIME, deadline, &real);
    return REAL(sem_timedwait)(semaphore, &real) ? fail_with(end_wait(errno, left)) : 0;
}

/* Threads that have slept for longer in all are polling, and are not waited for. */
#define LONGEST_NAPPING SECOND

static atomic_int naps;

bool clock_has_napper(void) {
    return naps;
}

/* Another program's sleep is paced by the conductor, which sees that it is not Node. */
HOOK int nanosleep(const struct timespec *duration, struct timespec *left) {
    int64_t asked = nanoseconds(duration);
    static _Atomic int64_t napped;
    bool is_nap = !is_conductor && asked < LONGEST_NAPPING &&
                  atomic_fetch_add(&napped, asked) < LONGEST_NAPPING;
    naps += is_nap;
    int status = REAL(nanosleep)(duration, left);
    if (is_nap) world_stir();
    naps -= is_nap;
    if (!status && is_conductor && asked >= MS) clock_waited(asked);
    return status;
}
