#include "preload/system/threads.h"

#include "preload/system/clock.h"
#include "wire/processes.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { MOST_THREADS = 256, FIRST_STACK = 8192, LARGEST_DESCRIPTOR = 4096 };
#define TIME_TO_PARK (5 * SECOND)

typedef struct {
    sigjmp_buf resume;
    pthread_t self;
    void *storage;
    int was; /* Its errno. */
} parked_thread;

static parked_thread threads[MOST_THREADS];
static atomic_int claimed, parked, is_held;

static void futex(atomic_int *word, int operation, int value, const struct timespec *timeout) {
    REAL(syscall)(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, timeout);
}

static void park(int number) {
    if (!is_held) return; /* The signal comes too late. */
    parked_thread *volatile thread = &threads[claimed++];
    *thread = (parked_thread){.self = pthread_self(), __builtin_thread_pointer(), errno};
    int was = errno;
    if (!sigsetjmp(thread->resume, false)) {
        parked++;
        futex(&parked, FUTEX_WAKE, 1, NULL);
        while (is_held) futex(&is_held, FUTEX_WAIT, true, NULL);
        if (!--parked) futex(&parked, FUTEX_WAKE, 1, NULL);
    }
    errno = was;
}

static bool wait_until_parked(int wanted) {
    int64_t deadline = real_now() + TIME_TO_PARK;
    for (int seen; (seen = parked) != wanted;) {
        if (real_now() > deadline) return false;
        futex(&parked, FUTEX_WAIT, seen, &(struct timespec){0, 10 * MS});
    }
    return true;
}

bool threads_park(void) {
    gyre_ids ids;
    pid_t self = getpid();
    gyre_list_threads(self, &ids);
    if (ids.count > MOST_THREADS) return false;
    struct sigaction action = {.sa_handler = park, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(PARK_SIGNAL, &action, NULL);
    claimed = 0;
    is_held = true;
    int count = 0;
    for (size_t i = 0; i < ids.count; i++)
        if (ids.items[i] != self)
            count += !REAL(syscall)(SYS_tgkill, self, ids.items[i], PARK_SIGNAL);
    return wait_until_parked(count);
}

void threads_release(void) {
    is_held = false;
    futex(&is_held, FUTEX_WAKE, INT_MAX, NULL);
    wait_until_parked(0);
    world_stir();
}

/* The C library keeps a thread's id in its descriptor. Our own shows where. */
static pid_t *id_of(pthread_t thread) {
    static size_t slot;
    pid_t self = slot ? 0 : getpid();
    while (self && slot < LARGEST_DESCRIPTOR && ((pid_t *)pthread_self())[slot] != self) slot++;
    return (pid_t *)thread + slot;
}

/* The C library's fork would hand the other threads' stacks out again. */
pid_t threads_fork(bool as_sibling) {
    long flags = CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | (as_sibling ? CLONE_PARENT : 0);
    pid_t *id = id_of(pthread_self());
    /* The last two arguments change places from one processor to another, and one is unused. */
    return (pid_t)REAL(syscall)(SYS_clone, flags, NULL, NULL, id, id);
}

static int resume(void *thread) {
    siglongjmp(((parked_thread *)thread)->resume, 1);
}

bool threads_revive(void) {
    static _Alignas(16) char stacks[MOST_THREADS][FIRST_STACK];
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    int count = parked;
    parked = is_held = 0;
    /* Each gets its own mask back as it leaves the handler. */
    sigset_t all, before;
    sigfillset(&all);
    REAL(pthread_sigmask)(SIG_SETMASK, &all, &before);
    bool revived = true;
    for (int i = 0; revived && i < count; i++) {
        pid_t *id = id_of(threads[i].self);
        revived = clone(resume, stacks[i] + FIRST_STACK, flags, &threads[i], id, threads[i].storage,
                        id) > 0;
    }
    REAL(pthread_sigmask)(SIG_SETMASK, &before, NULL);
    return revived;
}

static cpu_set_t allowed_processors;

void threads_keep_to(unsigned number) {
    if (!number) return;
    if (!CPU_COUNT(&allowed_processors))
        REAL(sched_getaffinity)(0, sizeof allowed_processors, &allowed_processors);
    cpu_set_t one;
    CPU_ZERO(&one);
    for (int each = 0; each < CPU_SETSIZE && number; each++)
        if (CPU_ISSET(each, &allowed_processors) && !--number) CPU_SET(each, &one);
    sched_setaffinity(0, sizeof one, &one);
}

/* The program must not see that. */
HOOK int sched_getaffinity(pid_t process, size_t size, cpu_set_t *set) {
    if (process || size < sizeof *set || !CPU_COUNT(&allowed_processors))
        return REAL(sched_getaffinity)(process, size, set);
    CPU_ZERO_S(size, set);
    *set = allowed_processors;
    return 0;
}

/* Node starts some threads with every signal blocked. */
HOOK int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict old) {
    sigset_t allowed;
    if (set && how != SIG_UNBLOCK) {
        allowed = *set;
        sigdelset(&allowed, PARK_SIGNAL);
        set = &allowed;
    }
    return REAL(pthread_sigmask)(how, set, old);
}

/* V8 marks its heap as not to be inherited. */
HOOK int madvise(void *start, size_t size, int advice) {
    return advice == MADV_DONTFORK ? 0 : REAL(madvise)(start, size, advice);
}
