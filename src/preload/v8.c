/* These are functions of V8's public C++ API, which every Node exports for addons. All that depends
 * on them is speed. */
#include "preload/v8.h"

#include "preload/system/world.h"

#include <stdlib.h>

enum { V8_FULL_COLLECTION, V8_MINOR_COLLECTION };
enum { V8_YOUNG_TYPES = 3, V8_ALL_TYPES = 31 };

gyre_collection v8_collected;
static void *isolate;
static bool exposes_gc, keeps_own_flags;

/* V8::SetFlagsFromCommandLine, which passes over a flag that it does not know. */
static void set_flag(char *flag) {
    void (*set)(int *, char **, bool) =
        dlsym(RTLD_DEFAULT, "_ZN2v82V823SetFlagsFromCommandLineEPiPPcb");
    if (set) set(&(int){2}, (char *[]){"", flag, NULL}, true);
}

static void note_collection(void *own, int type, int flags) {
    gyre_collection kind = type & V8_YOUNG_TYPES ? GYRE_COLLECTED_YOUNG : GYRE_COLLECTED_ALL;
    v8_collected = GYRE_MAX(v8_collected, kind);
}

void v8_attach(bool has_gc) {
    exposes_gc = has_gc;
    void *(*current)(void) = dlsym(RTLD_DEFAULT, "_ZN2v87Isolate10GetCurrentEv");
    void (*add_callback)(void *, void (*)(void *, int, int), int) =
        dlsym(RTLD_DEFAULT,
              "_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_");
    if (current && add_callback) add_callback(isolate = current(), note_collection, V8_ALL_TYPES);
}

void v8_collect(gyre_collection kind) {
    void (*collect)(void *, int) =
        dlsym(RTLD_DEFAULT,
              "_ZN2v87Isolate34RequestGarbageCollectionForTestingENS0_21GarbageCollectionTypeE");
    if (!collect || !isolate) return;
    set_flag("--expose-gc");
    /* What survives is moved to the old generation the second time. */
    collect(isolate, kind == GYRE_COLLECTED_ALL ? V8_FULL_COLLECTION : V8_MINOR_COLLECTION);
    collect(isolate, V8_MINOR_COLLECTION);
    if (!exposes_gc) set_flag("--no-expose-gc");
}

/* A branch ends before baseline code could pay for its making. */
void v8_enter_branch(void) {
    v8_collected = GYRE_COLLECTED_NOTHING;
    if (!keeps_own_flags) set_flag("--no-sparkplug");
}

void v8_restore_flags(void) {
    keeps_own_flags = true;
    set_flag("--memory-reducer");
    set_flag("--memory-pool-timeout=8");
}

void v8_compile_eagerly(bool is_on) {
    set_flag(is_on ? "--no-lazy" : "--lazy");
}

typedef int main_function(int, char **, char **);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);

static main_function *real_main;

/* V8 sets timers to tidy its heap when a process seems idle, as on a virtual clock it always does.
 * These flags are read as the heap is made, and Node takes no V8 flags from the environment. */
static int set_flags_first(int count, char **arguments, char **environment) {
    if (getenv(GYRE_ENV_CONFIG)) {
        set_flag("--no-memory-reducer");
        set_flag("--memory-pool-timeout=0");
    }
    return real_main(count, arguments, environ);
}

HOOK start_function __libc_start_main;
HOOK int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini,
                           void *loader_fini, void *stack_end) {
    real_main = main;
    return REAL(__libc_start_main)(set_flags_first, count, arguments, init, fini, loader_fini,
                                   stack_end);
}
