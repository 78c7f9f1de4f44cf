#include "syntax/parser.h"

#include "base/base.h"

#include <pthread.h>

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

TSTree *gyre_parse(const TSLanguage *language, const char *text, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_allocator);
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, language);
    TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);
    ts_parser_delete(parser);
    return tree;
}
