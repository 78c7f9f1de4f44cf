/* The system calls behind glue/node/fs.js. Each throws the name of its errno as a string. */
#include "base/vector.h"
#include "js/engine/slots.h"
#include "node/file_tree.h"
#include "node/parts.h"
#include "web/idl/missing.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <uv.h>

enum { FIRST_DESCRIPTOR = 17 };

typedef struct {
    gyre_entry *entry; /* NULL once closed. */
    size_t position;
    int flags;
} descriptor;

typedef GYRE_VECTOR(descriptor) descriptor_table;

static void free_table(JSContext *ctx, void *state) {
    GYRE_VECTOR_FREE(gyre_js_allocator(ctx), (descriptor_table *)state);
}

/* All but the first ask for a folder. */
typedef enum { IN_NAME, IN_SLASH, IN_DOT, IN_TWO_DOTS } path_ending;

/* One call, with its first argument made into a path or a descriptor. */
typedef struct {
    JSContext *ctx;
    gyre_tree *tree;
    descriptor_table *table;
    gyre_text path;
    path_ending ending;
    descriptor *open;
    JSValueConst *argv;
    JSValue result;
} call;

static int64_t integer_at(const call *self, int index) {
    int64_t value = 0;
    JS_ToInt64(self->ctx, &value, self->argv[index]);
    return value;
}

static int require_folder(const call *self, const char *path) {
    gyre_entry *entry;
    int error = gyre_tree_find(self->tree, path, &entry, NULL);
    return error ? error : entry->is_folder ? 0 : ENOTDIR;
}

/* As the kernel does, this goes through each folder that a "." or a ".." follows. */
static int read_path(const call *self, JSValueConst value, gyre_text *path, path_ending *ending) {
    const char *text = JS_ToCString(self->ctx, value);
    gyre_path_join(path, text[0] == '/' ? "/" : gyre_node_config_of(self->ctx)->folder);
    int error = !*text ? ENOENT : strlen(text) >= PATH_MAX ? ENAMETOOLONG : 0;
    *ending = IN_SLASH;
    for (const char *at = text; !error && *(at += strspn(at, "/"));) {
        size_t length = strcspn(at, "/");
        bool is_dots = length <= 2 && strspn(at, ".") == length;
        error = length > NAME_MAX ? ENAMETOOLONG : is_dots ? require_folder(self, path->bytes) : 0;
        *ending = is_dots ? (length == 1 ? IN_DOT : IN_TWO_DOTS) : at[length] ? IN_SLASH : IN_NAME;
        if (*ending == IN_TWO_DOTS) {
            gyre_tree_make_real(self->tree, path);
            gyre_path_cut_last(path);
        } else if (!is_dots) {
            gyre_text_format(path, "%s%.*s", path->length > 1 ? "/" : "", (int)length, at);
        }
        at += length;
    }
    JS_FreeCString(self->ctx, text);
    return error;
}

/* An errno cannot name a limit of gyre's, and script may catch it. */
static void note_unreadable(const call *self, const gyre_entry *file, const char *problem) {
    gyre_js_sample(self->ctx, "a file that gyre could not read");
    gyre_js_note_once(self->ctx, "%s %s.", file->disk_name, problem);
}

static gyre_text *edit(call *self, gyre_entry *file) {
    gyre_tree_touch(self->tree, file, gyre_js_loop(self->ctx));
    const char *problem;
    gyre_text *content = gyre_tree_edit(self->tree, file, &problem);
    if (!content) note_unreadable(self, file, problem);
    return content;
}

static void resize(gyre_text *content, size_t size) {
    if (size <= content->length)
        gyre_text_truncate(content, size);
    else
        gyre_text_add_repeated(content, 0, size - content->length);
}

static int open_file(call *self) {
    int flags = (int)integer_at(self, 1);
    gyre_entry *entry, *folder = NULL;
    int error = gyre_tree_find(self->tree, self->path.bytes, &entry, &folder);
    if (flags & O_CREAT && self->ending == IN_SLASH && folder) return EISDIR;
    if (!error && !entry->is_folder && (flags & O_DIRECTORY || self->ending != IN_NAME))
        return ENOTDIR;
    if (flags & O_CREAT && (error || flags & O_EXCL))
        error = gyre_tree_create(self->tree, self->path.bytes, false, &entry);
    if (error) return error;
    if (entry->is_folder && flags & (O_ACCMODE | O_CREAT)) return EISDIR;
    if (flags & O_TRUNC && !entry->is_folder) {
        entry->disk_name = NULL;
        resize(edit(self, entry), 0);
    }
    size_t number = 0;
    while (number < self->table->count && self->table->items[number].entry) number++;
    if (number == self->table->count)
        GYRE_PUSH(gyre_js_allocator(self->ctx), self->table, (descriptor){0});
    self->table->items[number] = (descriptor){entry, 0, flags};
    self->result = JS_NewInt64(self->ctx, FIRST_DESCRIPTOR + (int64_t)number);
    return 0;
}

static int close_file(call *self) {
    self->open->entry = NULL;
    return 0;
}

/* read(descriptor, length, position), where a negative position stands for the current one. */
static int read_file(call *self) {
    if (self->open->entry->is_folder) return EISDIR;
    if ((self->open->flags & O_ACCMODE) == O_WRONLY) return EBADF;
    size_t size;
    const char *problem,
        *bytes = gyre_tree_read(self->tree, self->open->entry, false, &size, &problem);
    if (!bytes) {
        note_unreadable(self, self->open->entry, problem);
        return EIO;
    }
    int64_t position = integer_at(self, 2);
    size_t start = GYRE_MIN(position < 0 ? self->open->position : (size_t)position, size);
    size_t length = GYRE_MIN((size_t)integer_at(self, 1), size - start);
    if (position < 0) self->open->position += length;
    self->result = JS_NewArrayBufferCopy(self->ctx, (const uint8_t *)bytes + start, length);
    return 0;
}

static int write_file(call *self) {
    uint8_t *bytes;
    size_t length;
    int64_t position = integer_at(self, 2);
    if ((self->open->flags & O_ACCMODE) == O_RDONLY) return EBADF;
    gyre_text *content = edit(self, self->open->entry);
    if (!content || !gyre_js_bytes_of(self->argv[1], &bytes, &length)) return EIO;
    size_t start = self->open->flags & O_APPEND ? content->length
                   : position < 0               ? self->open->position
                                                : (size_t)position;
    resize(content, GYRE_MAX(content->length, start + length));
    if (length) memcpy(content->bytes + start, bytes, length);
    if (position < 0) self->open->position = start + length;
    self->result = JS_NewInt64(self->ctx, (int64_t)length);
    return 0;
}

static int truncate_file(call *self) {
    gyre_text *content =
        (self->open->flags & O_ACCMODE) == O_RDONLY ? NULL : edit(self, self->open->entry);
    if (content) resize(content, (size_t)GYRE_MAX(integer_at(self, 1), 0));
    return content ? 0 : EINVAL;
}

static int describe(call *self) {
    JSContext *ctx = self->ctx;
    gyre_entry *entry = self->open ? self->open->entry : NULL;
    int error = entry ? 0 : gyre_tree_find(self->tree, self->path.bytes, &entry, NULL);
    if (error) return error;
    size_t size = entry->is_folder ? 4096 : entry->disk_name ? entry->size : entry->content.length;
    JSValue facts[] = {JS_NewBool(ctx, entry->is_folder), JS_NewInt64(ctx, (int64_t)size),
                       JS_NewInt64(ctx, entry->stamps.number),
                       JS_NewInt64(ctx, gyre_js_epoch_ms(ctx) + entry->stamps.modified / GYRE_MS)};
    self->result = JS_NewArray(ctx);
    for (uint32_t i = 0; i < GYRE_COUNT(facts); i++)
        JS_DefinePropertyValueUint32(ctx, self->result, i, facts[i], JS_PROP_C_W_E);
    return 0;
}

static int describe_unfollowed(call *self) {
    gyre_entry *entry;
    if (!gyre_tree_find(self->tree, self->path.bytes, &entry, NULL) && entry->is_link)
        gyre_web_note_missing(self->ctx, "A symbolic link", "it shows as what it leads to");
    return describe(self);
}

static int list_folder(call *self) {
    gyre_entry *folder;
    int error = gyre_tree_find(self->tree, self->path.bytes, &folder, NULL);
    if (error || !folder->is_folder || folder->is_screened)
        return error ? error : folder->is_folder ? EACCES : ENOTDIR;
    const gyre_map *children = gyre_tree_children(self->tree, folder);
    self->result = JS_NewArray(self->ctx);
    for (uint32_t i = 0, count = 0; i < children->capacity; i++) {
        const gyre_entry *child = children->slots[i].value;
        if (child)
            JS_DefinePropertyValueUint32(self->ctx, self->result, count++,
                                         JS_NewString(self->ctx, child->name), JS_PROP_C_W_E);
    }
    return 0;
}

static int make_folder(call *self) {
    return gyre_tree_create(self->tree, self->path.bytes, true, NULL);
}

static int remove_folder(call *self) {
    if (self->ending >= IN_DOT) return self->ending == IN_DOT ? EINVAL : ENOTEMPTY;
    return gyre_tree_remove(self->tree, self->path.bytes, true);
}

static int remove_file(call *self) {
    return gyre_tree_remove(self->tree, self->path.bytes, false);
}

static int require_parent(const call *self, const char *path) {
    gyre_entry *folder = NULL;
    int error = gyre_tree_find(self->tree, path, NULL, &folder);
    return folder ? 0 : error;
}

static int rename_entry(call *self) {
    gyre_text to = {self->path.allocator};
    path_ending ending;
    int error = require_parent(self, self->path.bytes);
    if (!error) error = read_path(self, self->argv[1], &to, &ending);
    if (!error) error = require_parent(self, to.bytes);
    if (!error && (ending >= IN_DOT || self->ending >= IN_DOT)) error = EBUSY;
    if (!error && (ending == IN_SLASH || self->ending == IN_SLASH))
        error = require_folder(self, self->path.bytes);
    if (!error) error = gyre_tree_rename(self->tree, self->path.bytes, to.bytes);
    gyre_text_free(&to);
    return error;
}

static int real_path(call *self) {
    int error = gyre_tree_find(self->tree, self->path.bytes, NULL, NULL);
    gyre_tree_make_real(self->tree, &self->path);
    if (!error) self->result = JS_NewString(self->ctx, self->path.bytes);
    return error;
}

static const struct {
    const char *name;
    int (*perform)(call *self);
    bool needs_descriptor, heeds_ending;
} calls[] = {
    {"open", open_file, .heeds_ending = true},
    {"close", close_file, true},
    {"read", read_file, true},
    {"write", write_file, true},
    {"ftruncate", truncate_file, true},
    {"fstat", describe, true},
    {"stat", describe},
    {"lstat", describe_unfollowed},
    {"scandir", list_folder},
    {"mkdir", make_folder, .heeds_ending = true},
    {"rmdir", remove_folder},
    {"unlink", remove_file},
    {"rename", rename_entry, .heeds_ending = true},
    {"realpath", real_path},
};

static JSValue perform(JSContext *ctx, JSValueConst value, int argc, JSValueConst *argv,
                       int which) {
    static const gyre_js_state_type table_type = {sizeof(descriptor_table), NULL, free_table};
    call self = {ctx,
                 gyre_tree_of(ctx, gyre_node_config_of(ctx)->disk),
                 gyre_js_shared_state(ctx, &table_type),
                 {gyre_js_allocator(ctx)},
                 IN_NAME,
                 NULL,
                 argv,
                 JS_UNDEFINED};
    gyre_loop_touch_shared_state(gyre_js_loop(ctx));
    uint64_t number = calls[which].needs_descriptor
                          ? (uint64_t)integer_at(&self, 0) - FIRST_DESCRIPTOR
                          : UINT64_MAX;
    if (number < self.table->count && self.table->items[number].entry)
        self.open = &self.table->items[number];
    int error = !calls[which].needs_descriptor ? read_path(&self, argv[0], &self.path, &self.ending)
                : self.open                    ? 0
                                               : EBADF;
    if (!error && self.ending != IN_NAME && !calls[which].heeds_ending)
        error = require_folder(&self, self.path.bytes);
    if (!error) error = calls[which].perform(&self);
    gyre_text_free(&self.path);
    if (error == EACCES) {
        gyre_js_sample(ctx, "a refusal to go outside the root folder");
        gyre_js_note(ctx, "The program was denied a path outside the root folder and /tmp; choose "
                          "another root with --root.");
    }
    if (!error) return self.result;
    char name[32];
    return JS_Throw(ctx, JS_NewString(ctx, uv_err_name_r(-error, name, sizeof name)));
}

static JSValue reveal_stamps(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    gyre_tree_reveal_stamps(gyre_tree_of(ctx, gyre_node_config_of(ctx)->disk), gyre_js_loop(ctx));
    return JS_UNDEFINED;
}

void gyre_node_add_file_natives(JSContext *ctx, JSValueConst native) {
    JSValue system = JS_NewObject(ctx);
    for (int i = 0; i < (int)GYRE_COUNT(calls); i++)
        JS_SetPropertyStr(
            ctx, system, calls[i].name,
            JS_NewCFunctionMagic(ctx, perform, calls[i].name, 3, JS_CFUNC_generic_magic, i));
    JS_SetPropertyStr(ctx, native, "system", system);
    JS_SetPropertyStr(ctx, native, "revealStamps", JS_NewCFunction(ctx, reveal_stamps, "", 0));
}
