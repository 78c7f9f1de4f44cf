/* Probes and repairs keep every line, and each offset maps back into the text. */
#include "fuzz.h"
#include "syntax/probes.h"

static uint32_t add_probe(gyre_probe_pass *self, unsigned kinds, TSPoint start, TSPoint end) {
    return start.row;
}

static size_t count_lines(const char *text, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++) count += text[i] == '\n';
    return count;
}

static void try_text(const char *text, size_t length) {
    gyre_probe_pass probes = {gyre_probe_pass_functions, add_probe};
    const gyre_pass *passes[] = {&probes.pass, &gyre_for_await_pass};
    gyre_rewrite *rewrite =
        gyre_rewrite_new(&gyre_malloc_or_exit, text, length, passes, GYRE_COUNT(passes));
    assert(count_lines(rewrite->text, rewrite->length) == count_lines(text, length));
    for (size_t i = 0; i <= rewrite->length; i++)
        assert(gyre_rewrite_original_offset(rewrite, i) <= length);
    gyre_release(&gyre_malloc_or_exit, rewrite);
}
