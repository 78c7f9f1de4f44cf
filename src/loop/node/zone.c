/* A difference-bound matrix, kept closed, so that any slip can be forgotten without loss. */
#include "loop/node/zone.h"

#include <string.h>

#define UNBOUNDED (INT64_MAX / 4)

static bool is_used(const zone *times, int slip) {
    return !slip || times->uses[slip];
}

void gyre_zone_assign(zone *times, instant *holder, instant time) {
    if (time.slip) times->uses[time.slip]++;
    if (holder->slip) times->uses[holder->slip]--;
    *holder = time;
}

bool gyre_zone_assign_new(zone *times, instant *holder, int64_t ms) {
    while (times->size > 1 && !times->uses[times->size - 1]) times->size--;
    int slip = 1;
    while (slip < ZONE_SLIPS && times->uses[slip]) slip++;
    if (slip == ZONE_SLIPS) return false;
    times->size = GYRE_MAX(times->size, slip + 1);
    for (int other = 0; other < times->size; other++) {
        times->most[other][slip] = times->most[other][0];
        times->most[slip][other] = UNBOUNDED;
    }
    times->most[slip][slip] = 0;
    gyre_zone_assign(times, holder, (instant){ms, (uint8_t)slip});
    return true;
}

bool gyre_zone_allows(const zone *times, instant earlier, instant later) {
    int64_t room = earlier.slip == later.slip ? 0 : times->most[later.slip][earlier.slip];
    return earlier.ms <= later.ms + room;
}

bool gyre_zone_require(zone *times, instant earlier, instant later) {
    if (!gyre_zone_allows(times, earlier, later)) return false;
    int64_t bound = later.ms - earlier.ms;
    if (earlier.slip == later.slip || times->most[earlier.slip][later.slip] <= bound) return true;
    const int64_t *from_later = times->most[later.slip];
    for (int i = 0; i < times->size; i++) {
        int64_t *row = times->most[i], through = row[earlier.slip] + bound;
        if (!is_used(times, i) || row[earlier.slip] == UNBOUNDED || through >= row[later.slip])
            continue;
        for (int j = 0; j < times->size; j++)
            if (from_later[j] != UNBOUNDED && is_used(times, j))
                row[j] = GYRE_MIN(row[j], through + from_later[j]);
    }
    return true;
}

void gyre_zone_allow_later(zone *times, int64_t ms) {
    for (int i = 1; i < times->size; i++)
        if (times->most[i][0] != UNBOUNDED) times->most[i][0] += ms;
}

void gyre_zone_copy(zone *to, const zone *from) {
    size_t size = (size_t)(to->size = from->size);
    memcpy(to->uses, from->uses, size * sizeof *to->uses);
    for (size_t i = 0; i < size; i++) memcpy(to->most[i], from->most[i], size * sizeof **to->most);
}

int64_t gyre_zone_slip_needed(const zone *before, const zone *after) {
    int64_t needed = 0;
    for (int i = 1; i < before->size; i++)
        if (before->uses[i] && after->most[0][i] < before->most[0][i])
            needed = GYRE_MAX(needed, -after->most[0][i]);
    return needed;
}
