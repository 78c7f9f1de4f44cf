/* Standing in for the C library's functions. */
#ifndef GYRE_PRELOAD_SYSTEM_HOOK_H
#define GYRE_PRELOAD_SYSTEM_HOOK_H

#include "base/base.h"
#include "wire/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#define HOOK __attribute__((visibility("default")))
/* The same function under another of the C library's names. */
#define ALSO(name, target) \
    __asm__(".globl " #name "\n.type " #name ", %function\n.set " #name ", " #target)

void *hook_find(const char *name);
#define REAL(name) \
    ({ \
        static __typeof__(name) *real_##name; \
        if (!real_##name) real_##name = hook_find(#name); \
        real_##name; \
    })

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Inside the library, times are in nanoseconds. */
#define US ((int64_t)1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define NEVER INT64_MAX

#define PARK_SIGNAL (SIGRTMAX - 1)
#define WAKE_SIGNAL (SIGRTMAX - 2)

static inline uint64_t hash_bytes(const char *bytes, size_t length) {
    uint64_t hash = 0;
    while (length--) hash = gyre_mix(hash, (uint8_t)*bytes++);
    return hash;
}

/* glibc has gettid only from 2.30. */
static inline bool on_first_thread(void) {
    return REAL(syscall)(SYS_gettid) == getpid();
}

static inline int fail_with(int error) {
    errno = error;
    return -1;
}

#endif
