/* V8 sets timers to tidy its heap when a process seems idle. On a virtual clock it always does, and in
 * a branch a full collection copies every page. These flags are read as the heap is made, and Node
 * takes no V8 flags from the environment. */
#include "preload/system/world.h"

#include <stdlib.h>

typedef int main_function(int, char **, char **);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);

static main_function *real_main;

static int set_flags_first(int count, char **arguments, char **environment) {
    /* v8::V8::SetFlagsFromCommandLine, which passes over the flags that it does not know. */
    void (*set_flags)(int *, char **, bool) = dlsym(RTLD_DEFAULT, "_ZN2v82V823SetFlagsFromCommandLineEPiPPcb");
    char *flags[] = {"", "--no-memory-reducer", "--memory-pool-timeout=0"};
    if (set_flags && !world->is_shared) set_flags(&(int){GYRE_COUNT(flags)}, flags, true);
    return real_main(count, arguments, environ);
}

HOOK start_function __libc_start_main;
HOOK int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini,
                           void *loader_fini, void *stack_end) {
    real_main = main;
    return REAL(__libc_start_main)(set_flags_first, count, arguments, init, fini, loader_fini, stack_end);
}
