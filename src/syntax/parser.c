#include "syntax/parser.h"

#include "base/text.h"

#include <pthread.h>
#include <stdlib.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

static void *resize(void *block, size_t size) {
    return memory->resize(memory, block, size ? size : 1);
}

static void *allocate(size_t size) {
    return resize(NULL, size);
}

static void *allocate_zeroed(size_t count, size_t size) {
    return gyre_allocate(memory, count * size);
}

static void release(void *block) {
    gyre_release(memory, block);
}

/* tree-sitter's own allocator aborts when it fails. */
static void set_allocator(void) {
    ts_set_allocator(allocate, allocate_zeroed, resize, release);
}

/* Its recovery from some errors never ends. Minified code, the worst, takes 2.3 operations a byte,
 * and it reports after each hundred. */
enum { BYTES_PER_REPORT = 5, FREE_REPORTS = 500 };

typedef struct {
    const char *text;
    size_t length, reports_left, understood;
    bool has_erred;
} parsing;

static const char *read_text(void *data, uint32_t at, TSPoint point, uint32_t *length) {
    const parsing *self = data;
    size_t start = GYRE_MIN(at, self->length);
    *length = (uint32_t)(self->length - start);
    return self->text + start;
}

/* The grammars' scanners know only ASCII's spaces, and miss the end of a statement before any
 * other. Erased types leave such spaces too. */
static uint32_t decode(const uint8_t *bytes, uint32_t length, int32_t *character) {
    size_t size = *bytes < 0x80 ? 1 : gyre_utf8_length((const char *)bytes, length);
    int32_t code = size == 1 ? *bytes : size ? *bytes & 0xff >> (size + 1) : -1;
    for (size_t i = 1; i < size; i++) code = code << 6 | (bytes[i] & 0x3f);
    bool is_space = code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
                    code == 0x202f || code == 0x205f || code == 0x3000 || code == 0xfeff;
    *character = is_space ? ' ' : code;
    return (uint32_t)GYRE_MAX(size, 1);
}

static bool gives_up(TSParseState *state) {
    parsing *self = state->payload;
    if (!self->has_erred) self->understood = GYRE_MIN(state->current_byte_offset, self->length);
    self->has_erred |= state->has_error;
    return !self->reports_left || !--self->reports_left;
}

TSTree *gyre_parse(const TSLanguage *language, const char *text, size_t length,
                   size_t *understood) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_allocator);
    TSParser *parser = ts_parser_new();
    if (!ts_parser_set_language(parser, language)) abort(); /* Built with mismatched versions. */
    parsing self = {text, length, FREE_REPORTS + length / BYTES_PER_REPORT};
    TSTree *tree =
        length < UINT32_MAX
            ? ts_parser_parse_with_options(
                  parser, NULL, (TSInput){&self, read_text, TSInputEncodingCustom, decode},
                  (TSParseOptions){&self, gives_up})
            : NULL;
    ts_parser_delete(parser);
    if (understood) *understood = self.understood;
    return tree;
}
