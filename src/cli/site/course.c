/* A teacher's folder of programs and Markdown, as the data of a site's lessons. */
#include "cli/site/notes.h"
#include "cli/view.h"
#include "view/picture.h"
#include "web/encoding/encoding.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

typedef enum { PAGE, SCRIPT, NOTES, IMAGE } file_kind;

static const struct {
    const char *extension;
    file_kind kind;
    const char *type;
} known_kinds[] = {
    {".html", PAGE},
    {".htm", PAGE},
    {".js", SCRIPT},
    {".mjs", SCRIPT},
    {".cjs", SCRIPT},
    {".ts", SCRIPT},
    {".mts", SCRIPT},
    {".cts", SCRIPT},
    {".jsx", SCRIPT},
    {".tsx", SCRIPT},
    {".md", NOTES},
    {".markdown", NOTES},
    {".png", IMAGE, "image/png"},
    {".jpg", IMAGE, "image/jpeg"},
    {".jpeg", IMAGE, "image/jpeg"},
    {".gif", IMAGE, "image/gif"},
    {".webp", IMAGE, "image/webp"},
    {".svg", IMAGE, "image/svg+xml"},
};

typedef struct course_file {
    char *name;                   /* From the course's folder. */
    const char *base, *extension; /* Within the name. */
    file_kind kind;
    const char *type;
    bool is_used;                   /* By another file, so that it is no lesson of its own. */
    struct course_file *notes_file; /* Of a program. */
    cli_notes notes;                /* Of Markdown. */
    gyre_text picture;
} course_file;

typedef struct {
    const cli_options *options;
    gyre_files *folder;
    GYRE_VECTOR(course_file) files; /* In the order of their names, with numbers as numbers. */
} course;

static bool is_program(const course_file *file) {
    return file->kind == PAGE || file->kind == SCRIPT;
}

static void add_file(course *self, const char *name) {
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name,
               *extension = strrchr(base, '.');
    for (size_t i = 0; extension && !strstr(base, ".d.ts") && i < GYRE_COUNT(known_kinds); i++) {
        if (strcasecmp(extension, known_kinds[i].extension) != 0) continue;
        /* The site itself may be in the folder. */
        if (known_kinds[i].kind == PAGE && gyre_path_is_stored(name) && cli_is_page_of_gyre(name))
            return;
        char *copy = gyre_copy_text(memory, name, strlen(name));
        GYRE_PUSH(memory, &self->files,
                  (course_file){copy, copy + (base - name), copy + (extension - name),
                                known_kinds[i].kind, known_kinds[i].type, .picture = {memory}});
    }
}

static int is_listed(const struct dirent *entry) {
    return !strchr("._", entry->d_name[0]) && strcmp(entry->d_name, "node_modules") != 0;
}

/* A folder's README introduces what follows it. */
static int in_order(const struct dirent **a, const struct dirent **b) {
    int first = !strncasecmp((*b)->d_name, "readme.", 7) - !strncasecmp((*a)->d_name, "readme.", 7);
    return first ? first : strverscmp((*a)->d_name, (*b)->d_name);
}

/* `path` is empty or ends in a slash. Links to folders are not followed. */
static bool list_files(course *self, gyre_text *path) {
    struct dirent **entries;
    int count = scandir(path->length ? path->bytes : ".", &entries, is_listed, in_order);
    if (count < 0)
        return cli_refuse("%s/%s cannot be read: %s", self->options->examples,
                          gyre_text_string(path), strerror(errno));
    bool done = true;
    for (size_t i = 0, length = path->length; i < (size_t)count; i++) {
        gyre_text_add_string(path, entries[i]->d_name);
        struct stat status;
        if (lstat(path->bytes, &status) || !S_ISDIR(status.st_mode)) {
            add_file(self, path->bytes);
        } else {
            gyre_text_add_string(path, "/");
            done = done && list_files(self, path);
        }
        gyre_text_truncate(path, length);
        free(entries[i]);
    }
    free(entries);
    return done;
}

static bool is_readable(const course *self, const char *name, const gyre_file *file) {
    return !file->problem ||
           cli_refuse("%s/%s %s", self->options->examples, name,
                      strstr(file->problem, "--root") ? "is a link to a file outside that folder"
                                                      : file->problem);
}

static bool is_beside(const course_file *one, const course_file *other) {
    size_t length = (size_t)(one->base - one->name);
    return other->base == other->name + length && strncmp(one->name, other->name, length) == 0;
}

static bool has_stem(const course_file *file, const char *stem, size_t length) {
    return file->base + length == file->extension && strncasecmp(file->base, stem, length) == 0;
}

/* Whether a program stands for its whole folder, which is not the course's own. */
static bool leads_folder(const course *self, const course_file *program) {
    if (program->base == program->name) return false;
    if (has_stem(program, "main", 4) || has_stem(program, "index", 5)) return true;
    GYRE_EACH (const course_file, other, &self->files)
        if (other != program && is_program(other) && is_beside(program, other)) return false;
    return true;
}

static course_file *find_notes(const course *self, const course_file *program) {
    course_file *readme = NULL;
    GYRE_EACH (course_file, file, &self->files) {
        if (file->kind != NOTES || file->is_used || !is_beside(program, file)) continue;
        /* Both a.md and a.js.md. */
        if (has_stem(file, program->base, (size_t)(program->extension - program->base)) ||
            has_stem(file, program->base, strlen(program->base)))
            return file;
        if (has_stem(file, "readme", 6)) readme = file;
    }
    return leads_folder(self, program) ? readme : NULL;
}

static void mark_loaded(course *self, const course_file *lesson, const gyre_files *loaded) {
    const char *root = gyre_files_root(loaded);
    gyre_text path = {memory};
    GYRE_EACH (course_file, file, &self->files) {
        gyre_text_truncate(&path, 0);
        gyre_text_format(&path, "%s%s", gyre_files_root(self->folder), file->name);
        file->is_used |= file != lesson && is_program(file) &&
                         strncmp(path.bytes, root, strlen(root)) == 0 &&
                         gyre_files_was_read(loaded, path.bytes + strlen(root));
    }
    gyre_text_free(&path);
}

/* Lessons may share files, so with no package.json to go by, the root is the course's folder. */
static const char *root_for(const course *self, const char *file) {
    gyre_text ignored = {memory};
    gyre_files *usual =
        gyre_files_open(file, NULL, GYRE_SOURCE_LIMIT(self->options->limits), &ignored);
    bool has_package = usual && !gyre_files_read(usual, "package.json")->problem;
    gyre_files_free(usual);
    gyre_text_free(&ignored);
    return has_package ? NULL : gyre_files_root(self->folder);
}

/* It runs in its own folder, and with no option that the playground would refuse: a course may
 * come from anywhere, and its site is for everyone. */
static bool draw(course *self, course_file *lesson) {
    const gyre_text *given = lesson->notes_file ? &lesson->notes_file->notes.options : NULL;
    gyre_data list;
    gyre_data_parse(&list, given ? given->bytes : "[]", given ? given->length : 2);
    gyre_text folder = {memory};
    gyre_text_format(&folder, "%s%.*s", gyre_files_root(self->folder),
                     (int)(lesson->base - lesson->name), lesson->name);
    cli_options options = {0};
    gyre_program program;
    bool done = (!chdir(folder.bytes) || cli_refuse("%s: %s", folder.bytes, strerror(errno))) &&
                cli_read_options_of_data(&options, &list, list.root, self->options);
    options.file = lesson->base;
    options.root = root_for(self, lesson->base);
    if (done && (done = cli_open_program(&options, &program))) {
        done = cli_add_picture(&lesson->picture, &options, &program, GYRE_PICTURE_WHOLE);
        mark_loaded(self, lesson, program.files);
        cli_close_program(&program);
    }
    cli_free_options(&options);
    gyre_text_free(&folder);
    gyre_data_free(&list);
    return done || cli_refuse("the lesson %s/%s could not be made, so no site was written",
                              self->options->examples, lesson->name);
}

/* What is most likely to load the rest goes first: pages, then scripts with notes, then others. */
static bool draw_programs(course *self) {
    for (int round = 0; round < 3; round++)
        GYRE_EACH (course_file, file, &self->files) {
            if (file->kind != (round ? SCRIPT : PAGE) || file->picture.length) continue;
            if ((file->notes_file = find_notes(self, file)))
                file->notes_file->is_used = true;
            else if (file->is_used || round == 1)
                continue;
            if (!is_readable(self, file->name, gyre_files_read_text(self->folder, file->name)) ||
                !draw(self, file))
                return false;
        }
    return true;
}

static bool read_notes(course *self) {
    GYRE_EACH (course_file, file, &self->files) {
        if (file->kind != NOTES) continue;
        const gyre_file *text = gyre_files_read_text(self->folder, file->name);
        if (!is_readable(self, file->name, text) ||
            !cli_notes_read(&file->notes, file->name, text->bytes))
            return false;
    }
    return true;
}

static void add_member(gyre_text *out, const char *before, const char *text) {
    gyre_text_add_string(out, before);
    gyre_text_add_json(out, text, strlen(text));
}

static void add_lesson(gyre_text *out, const course_file *file) {
    const course_file *notes = file->kind == NOTES ? file : file->notes_file;
    add_member(out, "{\"id\":", file->name);
    if (notes) {
        add_member(out, ",\"title\":", gyre_text_string(&notes->notes.title));
        add_member(out, ",\"notes\":{\"name\":", notes->name);
        add_member(out, ",\"text\":", notes->notes.body);
        gyre_text_add_string(out, "}");
    }
    if (file->picture.length) gyre_text_format(out, ",\"picture\":%s", file->picture.bytes);
    gyre_text_add_string(out, "}");
}

static bool add_lessons(gyre_text *out, const course *self) {
    size_t count = 0, programs = 0;
    GYRE_EACH (const course_file, file, &self->files) {
        if (is_program(file) && file->is_used && !file->notes_file)
            cli_refuse("%s is part of another lesson; with notes beside it, it is also its own",
                       file->name);
        if (file->kind == IMAGE || (file->is_used && !file->notes_file)) continue;
        if (file->kind == NOTES && strcmp(file->notes.options.bytes, "[]") != 0)
            return cli_refuse("%s has options, but no program of that name is beside it",
                              file->name);
        if (count++) gyre_text_add_string(out, ",\n");
        programs += is_program(file);
        add_lesson(out, file);
    }
    return programs || cli_refuse("%s holds no program (.js, .mjs, .cjs, .ts or .html)",
                                  self->options->examples);
}

static bool is_shown_in_notes(const course *self, const course_file *image) {
    GYRE_EACH (const course_file, file, &self->files)
        if (file->kind == NOTES && cli_notes_link_to(file->notes.body, file->name, image->name))
            return true;
    return false;
}

static bool add_images(gyre_text *out, const course *self) {
    size_t count = 0;
    GYRE_EACH (const course_file, file, &self->files) {
        if (file->kind != IMAGE || !is_shown_in_notes(self, file)) continue;
        const gyre_file *image = gyre_files_read(self->folder, file->name);
        if (!is_readable(self, file->name, image)) return false;
        add_member(out, count++ ? ",\n" : "", file->name);
        gyre_text_format(out, ":\"data:%s;base64,", file->type);
        gyre_web_add_base64(out, image->bytes, image->length);
        gyre_text_add_string(out, "\"");
    }
    return true;
}

bool cli_add_course(gyre_text *out, const cli_options *options) {
    course self = {options,
                   gyre_files_open_folder(options->examples, GYRE_SOURCE_LIMIT(options->limits))};
    if (!self.folder) return cli_refuse("--examples takes a folder, not '%s'", options->examples);
    int home = open(".", O_PATH | O_CLOEXEC);
    gyre_text path = {memory};
    gyre_text_add_string(out, "{\"lessons\":[");
    bool done = (!chdir(options->examples) ||
                 cli_refuse("%s cannot be read: %s", options->examples, strerror(errno))) &&
                list_files(&self, &path) && read_notes(&self) && draw_programs(&self) &&
                add_lessons(out, &self);
    gyre_text_add_string(out, "],\n\"images\":{");
    done = done && add_images(out, &self);
    gyre_text_add_string(out, "}}");
    if (fchdir(home)) done = cli_refuse("the working folder is gone: %s", strerror(errno));
    close(home);
    GYRE_EACH (course_file, file, &self.files) {
        if (file->notes.body) cli_notes_free(&file->notes);
        gyre_text_free(&file->picture);
        gyre_release(memory, file->name);
    }
    GYRE_VECTOR_FREE(memory, &self.files);
    gyre_text_free(&path);
    gyre_files_free(self.folder);
    return done;
}
