#include "live/process/folder.h"

#include "live/process/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define GLUE(X, name, extension) \
    X(name, GYRE_GLUE_SOURCE #name extension, GYRE_GLUE_FOLDER "/" #name extension)
#define ASSETS(X) \
    X(library, GYRE_PRELOAD_BUILT, GYRE_LIBRARY_FILE) \
    /* Vitest must run this one again for each file, as it does the project's own. */ \
    X(vitest_setup, GYRE_GLUE_SOURCE "vitest_setup.mjs", "vitest_setup.mjs") \
    GLUE(X, vitest_reporter, ".mjs") \
    GLUE(X, ava, ".cjs") \
    GLUE(X, jest, ".cjs") \
    GLUE(X, mocha, ".cjs") \
    GLUE(X, mocks, ".cjs") \
    GLUE(X, native, ".cjs") \
    GLUE(X, node_test, ".cjs") \
    GLUE(X, program, ".cjs") \
    GLUE(X, start, ".cjs") \
    GLUE(X, tests, ".cjs") \
    GLUE(X, tracer, ".cjs") \
    GLUE(X, vitest, ".cjs")

#define EMBED(name, source, path) \
    extern const char live_##name[], live_##name##_end[]; \
    __asm__(".pushsection .rodata\nlive_" #name ":\n.incbin \"" source "\"\nlive_" #name \
            "_end:\n.popsection");
ASSETS(EMBED)

#define ROW(name, source, path) {path, live_##name, live_##name##_end},
static const struct { const char *path, *start, *end; } assets[] = {ASSETS(ROW)};

static bool write_file(int folder, const char *name, const void *bytes, size_t length) {
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0500);
    bool is_written = fd >= 0 && write(fd, bytes, length) == (ssize_t)length;
    return fd >= 0 && close(fd) == 0 && is_written;
}

static bool fill(gyre_live_folder *self, int folder) {
    if (mkdirat(folder, GYRE_GLUE_FOLDER, 0700)) return false;
    for (size_t i = 0; i < GYRE_COUNT(assets); i++)
        if (!write_file(folder, assets[i].path, assets[i].start,
                        (size_t)((uintptr_t)assets[i].end - (uintptr_t)assets[i].start)))
            return false;
    int fd = openat(folder, GYRE_PAUSE_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *pause = fd < 0 || ftruncate(fd, sizeof(int64_t))
                      ? MAP_FAILED
                      : mmap(NULL, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (fd >= 0) close(fd);
    if (pause == MAP_FAILED) return false;
    self->pause = pause;
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/" GYRE_SOCKET_FILE, self->path.bytes);
    self->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return bind(self->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
           listen(self->listener, SOMAXCONN) == 0;
}

/* A library must be able to run from there, LD_PRELOAD must hold its path, and a socket's name is
 * short. */
static bool is_fit(const char *place, char whole[PATH_MAX]) {
    enum { LONGEST = 80 };
    struct statvfs system;
    return place && realpath(place, whole) && strlen(whole) < LONGEST &&
           !strpbrk(whole, " :\"\\") && access(whole, W_OK) == 0 && statvfs(whole, &system) == 0 &&
           !(system.f_flag & ST_NOEXEC);
}

bool gyre_live_folder_open(gyre_live_folder *self, gyre_text *error) {
    char place[PATH_MAX];
    *self = (gyre_live_folder){{memory}, -1};
    if (!is_fit(getenv("TMPDIR"), place) && !is_fit("/tmp", place)) {
        gyre_text_add_string(error,
                             "the live host needs a temporary folder from which programs may run, "
                             "with a short path and no space in it; set TMPDIR to one");
        return false;
    }
    gyre_text_format(&self->path, "%s/gyre-XXXXXX", place);
    if (!mkdtemp(self->path.bytes)) gyre_text_free(&self->path);
    int folder = self->path.length ? open(self->path.bytes, O_DIRECTORY | O_CLOEXEC) : -1;
    bool is_filled = folder >= 0 && fill(self, folder);
    if (!is_filled)
        gyre_text_format(error, "a temporary folder could not be made in %s: %s", place,
                         strerror(errno));
    if (folder >= 0) close(folder);
    return is_filled;
}

void gyre_live_folder_close(gyre_live_folder *self) {
    if (self->listener >= 0) close(self->listener);
    if (self->pause) munmap(self->pause, sizeof(int64_t));
    if (self->path.length) gyre_live_remove_tree(self->path.bytes);
    gyre_text_free(&self->path);
}

void gyre_live_folder_pause(gyre_live_folder *self, bool is_paused) {
    int64_t now = (int64_t)(gyre_wall_seconds() * 1e9), pause = *self->pause;
    if (is_paused != (pause < 0)) *self->pause = is_paused ? pause - now : now + pause;
}
