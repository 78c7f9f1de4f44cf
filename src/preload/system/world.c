#include "preload/system/world.h"

#include "preload/system/descriptors.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static world_state private_world;
world_state *world = &private_world;
char run_folder[SHORT_PATH], world_path[64];
THREAD_LOCAL bool is_conductor, has_loop;
pid_t first_pid;

/* Without a version, an old dlsym gives the condition variables of before 2003. */
void *hook_find(const char *name) {
    void *found =
        strncmp(name, "pthread_cond_", 13) ? NULL : dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    return found ? found : dlsym(RTLD_NEXT, name);
}

int keep_descriptor(int fd) {
    enum { OUT_OF_THE_WAY = 200 };
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (fd >= 0) REAL(close)(fd);
    descriptor_open(moved, FD_GYRE);
    return moved;
}

static world_state *map_world(void *at, int fd) {
    world_state *mapped = REAL(mmap)(at, sizeof *world, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | (at ? MAP_FIXED : 0), fd, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void world_remember(void) {
    memcpy(&private_world, world, sizeof *world);
}

bool world_take_over(void) {
    static int kept = -1;
    int fd = keep_descriptor(memfd_create("gyre-world", MFD_CLOEXEC));
    if (fd < 0 || REAL(write)(fd, &private_world, sizeof *world) != sizeof *world) return false;
    world_state *mapped = map_world(world->is_shared ? world : NULL, fd);
    if (!mapped) return false;
    if (kept >= 0) close(kept);
    kept = fd;
    world = mapped;
    world->is_shared = is_conductor = true;
    world->conductor = getpid();
    snprintf(world_path, sizeof world_path, "/proc/%d/fd/%d", getpid(), fd);
    return true;
}

int world_trouble(gyre_live_ending trouble, int error, const char *format, ...) {
    if (!world->trouble) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(world->reason, sizeof world->reason, format, arguments);
        va_end(arguments);
        world->trouble = trouble;
    }
    return fail_with(error);
}

static void join_world(const char *path) {
    int fd = REAL(open)(path, O_RDWR | O_CLOEXEC);
    world_state *mapped = fd < 0 ? NULL : map_world(NULL, fd);
    if (fd >= 0) REAL(close)(fd);
    if (!mapped) return;
    world = mapped;
    snprintf(world_path, sizeof world_path, "%s", path);
}

static void leave_the_podium(void) {
    is_conductor = false;
}

/* Test scripts often set NODE_OPTIONS, so it is mended in each process that they start. */
static void require_glue(void) {
    const char *options = getenv("NODE_OPTIONS");
    char *mended;
    if (!getenv(GYRE_ENV_CONFIG) || (options && strstr(options, run_folder))) return;
    if (asprintf(&mended, GYRE_REQUIRE_GLUE " %s", run_folder, options ? options : "") < 0) return;
    setenv("NODE_OPTIONS", mended, true);
    free(mended);
}

__attribute__((constructor)) static void start(void) {
    const char *folder = getenv(GYRE_ENV_FOLDER), *contained = getenv(GYRE_ENV_CONTAINED),
               *shared = getenv(WORLD_VARIABLE);
    snprintf(run_folder, sizeof run_folder, "%s", folder ? folder : "");
    first_pid = getpid();
    has_loop = true;
    world->is_journalled = contained;
    world->is_offline = contained && strcmp(contained, "all") == 0;
    if (shared) join_world(shared);
    unsetenv(WORLD_VARIABLE);
    require_glue();
    pthread_atfork(NULL, NULL, leave_the_podium);
}
