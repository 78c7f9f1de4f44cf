/* docs/formats.md describes the ID. */
#include "live/process/live.h"

#include <inttypes.h>
#include <stdlib.h>

#define PREFIX "live"
enum { VERSION = 1 };
static const char letters[GYRE_OP_KINDS + 1] = "ijemkspty";

bool gyre_live_is_schedule(const char *id) {
    return strncmp(id, PREFIX, strlen(PREFIX)) == 0;
}

void gyre_live_schedule_write(gyre_text *out, const gyre_live_schedule *schedule) {
    gyre_text_format(out, PREFIX "%d-%08" PRIx32 "-%" PRIx32, VERSION, schedule->test,
                     schedule->seed);
    for (const gyre_delay *each = schedule->delays; each < schedule->delays + schedule->count;
         each++)
        gyre_text_format(out, "-%c%" PRIu32 ".%" PRId64, letters[each->op.kind], each->op.number,
                         each->amount);
}

static bool read_number(const char **at, const char *before, int base, uint32_t *out) {
    size_t length = strlen(before);
    if (strncmp(*at, before, length) != 0 ||
        !strspn(*at + length, base == 16 ? "0123456789abcdef" : "0123456789"))
        return false;
    char *end;
    unsigned long long number = strtoull(*at + length, &end, base);
    *at = end;
    *out = (uint32_t)number;
    return number <= UINT32_MAX;
}

const char *gyre_live_schedule_parse(const char *id, gyre_live_schedule *out) {
    static const char malformed[] = "is not a live schedule ID; copy one whole from gyre's report";
    gyre_live_schedule schedule = {0};
    uint32_t version, amount;
    if (!read_number(&id, PREFIX, 10, &version) || !version) return malformed;
    if (version > VERSION) return "was made by a newer gyre";
    if (!read_number(&id, "-", 16, &schedule.test) || !read_number(&id, "-", 16, &schedule.seed))
        return malformed;
    while (*id) {
        const char *letter = id[0] == '-' && id[1] ? strchr(letters, id[1]) : NULL;
        if (!letter || schedule.count == GYRE_MOST_DELAYS) return malformed;
        gyre_delay *delay = &schedule.delays[schedule.count++];
        id += 2;
        if (!read_number(&id, "", 10, &delay->op.number) || !read_number(&id, ".", 10, &amount))
            return malformed;
        delay->op.kind = (uint32_t)(letter - letters);
        delay->amount = amount;
    }
    *out = schedule;
    return NULL;
}

gyre_time gyre_live_schedule_longest(const gyre_live_schedule *schedule) {
    gyre_time longest = 0;
    for (const gyre_delay *each = schedule->delays; each < schedule->delays + schedule->count;
         each++)
        if (each->op.kind != GYRE_OP_SPLIT) longest = GYRE_MAX(longest, each->amount);
    return longest;
}
