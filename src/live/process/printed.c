#include "live/process/printed.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

/* Of a number here that does not count, or 0. */
static size_t measure_number(const char *at, const char *start) {
    static const char *const units[] = {"ms", " ms", " milliseconds"};
    size_t length = strspn(at, "0123456789.");
    if (at - start >= 6 && strncmp(at - 6, "(node:", 6) == 0) return length;
    for (size_t i = 0; i < GYRE_COUNT(units); i++)
        if (strncmp(at + length, units[i], strlen(units[i])) == 0) return length;
    return 0;
}

bool gyre_live_output_ends_with(const gyre_text *whole, const gyre_text *end, bool is_all) {
    gyre_text plain[2] = {{memory}, {memory}};
    for (size_t i = 0; i < 2; i++) {
        const gyre_text *text = i ? end : whole;
        for (size_t at = 0; at < text->length; at++) {
            at += measure_number(text->bytes + at, text->bytes);
            gyre_text_add(&plain[i], text->bytes + at, 1);
        }
    }
    size_t length = plain[1].length;
    bool ends_so = (is_all ? plain[0].length == length : plain[0].length >= length) &&
                   memcmp(gyre_text_string(&plain[0]) + plain[0].length - length,
                          gyre_text_string(&plain[1]), length) == 0;
    gyre_text_free(&plain[0]);
    gyre_text_free(&plain[1]);
    return ends_so;
}
