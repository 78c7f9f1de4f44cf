#include "host/watchdog.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

enum { TICKS_PER_SECOND = 10, TICKS_OF_GRACE = 5 };

static _Thread_local volatile struct {
    gyre_guard *guard;
    uint64_t ticks, most_ticks;
} turn;

/* The linker's names for the bounds of the program's own code, which includes the engine. A
 * shared library has none. */
__attribute__((weak)) extern const char program_start[] __asm__("__executable_start"),
    program_end[] __asm__("etext");

/* A jump out of the C library could leave malloc or stdio half done. */
static bool is_in_program(const ucontext_t *context) {
#if defined __x86_64__
    uintptr_t at = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined __aarch64__
    uintptr_t at = context->uc_mcontext.pc;
#else
    uintptr_t at = 0;
#endif
    return at >= (uintptr_t)program_start && at < (uintptr_t)program_end;
}

/* The guard gets time to notice by itself, and then to stop at a place that it can name. */
static void tick(int number, siginfo_t *info, void *context) {
    if (!turn.guard || gyre_guard_is_excused(turn.guard)) return;
    if (++turn.ticks <= turn.most_ticks + TICKS_OF_GRACE) return;
    if (sigismember(&((ucontext_t *)context)->uc_sigmask, SIGSEGV)) return; /* In a snapshot. */
    bool is_stuck = turn.ticks > turn.most_ticks + (uint64_t)2 * TICKS_OF_GRACE;
    gyre_guard_time_is_up(turn.guard, is_stuck && is_in_program(context));
}

static void start_timer(void) {
    struct timeval period = {0, 1000000 / TICKS_PER_SECOND};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

void gyre_watchdog_start(void) {
    /* The guard's jump does not restore the signal mask, so the handler leaves that alone. */
    struct sigaction handler = {.sa_sigaction = tick,
                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
    sigaction(SIGVTALRM, &handler, NULL);
    pthread_atfork(NULL, NULL, start_timer);
    start_timer();
}

void gyre_watchdog_watch(gyre_guard *guard, uint64_t seconds) {
    turn.ticks = 0;
    turn.most_ticks = seconds * TICKS_PER_SECOND;
    turn.guard = guard;
}
