#include "report/why.h"

#include "loop/browser/cuts.h"

#include <ctype.h>

enum { TURNS_SHOWN = 3, SOURCE_WIDTH = 90 };

static void add_source_line(gyre_text *out, gyre_files *files, const gyre_js_site *site) {
    if (!site->file[0]) return;
    const gyre_file *file = gyre_files_read_text(files, site->file);
    const char *at = file->problem ? NULL : file->bytes;
    for (int line = 1; at && line < site->line; line++)
        if ((at = strchr(at, '\n'))) at++;
    if (!at) return;
    size_t length = strcspn(at, "\r\n");
    size_t skipped = length > SOURCE_WIDTH && site->column > SOURCE_WIDTH / 2
                         ? GYRE_MIN((size_t)site->column - SOURCE_WIDTH / 4, length)
                         : strspn(at, " \t");
    while ((at[skipped] & 0xc0) == 0x80) skipped++;
    size_t end = GYRE_MIN(length, skipped + SOURCE_WIDTH);
    while ((at[end] & 0xc0) == 0x80) end++;
    gyre_text_format(out, "  %5d | %.*s\n", site->line, (int)(end - skipped), at + skipped);
}

static void start_sentence(gyre_text *out, const gyre_story_task *subject) {
    gyre_text_add_string(out, "  ");
    size_t start = out->length;
    gyre_story_add_task(out, subject);
    out->bytes[start] = (char)toupper(out->bytes[start]);
}

static void add_freedom_of_tasks(gyre_text *out, const gyre_story_task *taken,
                                 const gyre_story_task *usual) {
    const char *one = gyre_source_name(taken->source), *other = gyre_source_name(usual->source);
    if (taken->timeout_ms > usual->timeout_ms && usual->timeout_ms >= 0 &&
        taken->source == usual->source)
        gyre_text_add_string(out,
                             "A timer waits only for timers of its kind that started before it "
                             "and are no longer.");
    else if (taken->source != usual->source)
        gyre_text_format(out, "No rule orders the %s task source against the %s one.", one, other);
    else
        gyre_text_format(out, "Both end in %s tasks, but they may be queued in either order.", one);
}

static const char *freedom_of_timing(const gyre_story_turn *turn) {
    if (turn->taken.source == GYRE_SOURCE_POOL && turn->usual.source == GYRE_SOURCE_POOL)
        return "Node hands requests to a pool of threads, which may finish them in any order.";
    if (turn->taken.source == GYRE_SOURCE_POOL || turn->usual.source == GYRE_SOURCE_POOL ||
        turn->made_late.source == GYRE_SOURCE_POOL)
        return "A request may take any time, and Node runs whatever else is ready meanwhile.";
    return "Node runs what it finds ready in each phase, and that depends on how fast it gets "
           "there.";
}

void gyre_why_add_freedom(gyre_text *out, const gyre_story_turn *turn) {
    switch (turn->kind) {
    case GYRE_CHOICE_TASK: add_freedom_of_tasks(out, &turn->taken, &turn->usual); break;
    case GYRE_CHOICE_TIMING: gyre_text_add_string(out, freedom_of_timing(turn)); break;
    case GYRE_CHOICE_LATENESS:
        gyre_text_add_string(
            out,
            turn->is_early
                ? "Node counts whole milliseconds, so by the clock a timer may be up to 1 ms early."
                : "Nothing promises how soon a task starts, and the program can tell.");
        break;
    case GYRE_CHOICE_CUT:
        gyre_text_add_string(out, "Nothing promises where a body is cut into chunks.");
        break;
    case GYRE_CHOICE_DEPARTURE:
        gyre_text_format(out, "The standard has one order here, whereas %s.",
                         gyre_departure_reason(turn->departure));
        break;
    }
}

bool gyre_why_read_alike(const gyre_story_task *a, const gyre_story_task *b) {
    return a->number && b->number && a->timeout_ms == b->timeout_ms &&
           a->site.line == b->site.line && strcmp(a->site.file, b->site.file) == 0 &&
           strcmp(a->what, b->what) == 0;
}

static void add_swap(gyre_text *out, const gyre_story_turn *turn, gyre_files *files) {
    start_sentence(out, &turn->taken);
    if (turn->more_turns)
        gyre_text_format(out, " and %u more task%s run before ", turn->more_turns,
                         turn->more_turns == 1 ? "" : "s");
    else
        gyre_text_add_string(out, " runs before ");
    if (gyre_why_read_alike(&turn->taken, &turn->usual))
        gyre_text_format(out, "%s one from the same line",
                         turn->usual.number < turn->taken.number ? "an earlier" : "a later");
    else
        gyre_story_add_task(out, &turn->usual);
    gyre_text_add_string(out, ".\n");
    add_source_line(out, files, &turn->taken.site);
    if (turn->usual.site.line != turn->taken.site.line ||
        strcmp(turn->usual.site.file, turn->taken.site.file) != 0)
        add_source_line(out, files, &turn->usual.site);
}

static void add_timing(gyre_text *out, const gyre_story_turn *turn, gyre_files *files) {
    if (turn->taken.what && turn->usual.what) {
        add_swap(out, turn, files);
        return;
    }
    if (!turn->taken.what && !turn->usual.what) return;
    const gyre_story_task *task = turn->taken.what ? &turn->taken : &turn->usual;
    start_sentence(out, task);
    gyre_text_format(out, " is %s %s when the loop looks.\n",
                     turn->taken.what ? "already" : "not yet",
                     task->timeout_ms >= 0 ? "due" : "ready");
    add_source_line(out, files, &task->site);
}

static void add_turn(gyre_text *out, const gyre_story_turn *turn, gyre_files *files) {
    switch (turn->kind) {
    case GYRE_CHOICE_TASK: add_swap(out, turn, files); break;
    case GYRE_CHOICE_TIMING: add_timing(out, turn, files); break;
    case GYRE_CHOICE_LATENESS:
        start_sentence(out, &turn->taken);
        gyre_text_add_string(
            out, turn->is_early
                     ? " is up to 1 ms early by the clock, as Node counts whole milliseconds.\n"
                     : " runs late, and sees that on the clock.\n");
        add_source_line(out, files, &turn->taken.site);
        break;
    case GYRE_CHOICE_CUT:
        start_sentence(out, &turn->taken);
        gyre_text_add_string(out, " is ");
        gyre_cut_describe(out, turn->option);
        gyre_text_add_string(out, ".\n");
        add_source_line(out, files, &turn->taken.site);
        break;
    case GYRE_CHOICE_DEPARTURE:
        if (!gyre_departure_is_usual(turn->departure)) break; /* The report names it. */
        gyre_text_format(out, "  This keeps to the standard, whereas %s.\n",
                         gyre_departure_reason(turn->departure));
        break;
    }
}

void gyre_why_add_turns(gyre_text *out, const gyre_story *story, gyre_files *files) {
    /* The choice that makes something latest is always among those shown. */
    size_t count = story->turns.count, last = TURNS_SHOWN - 1, latest = 0;
    for (size_t i = 1; i < count; i++)
        if (story->turns.items[i].lateness > story->turns.items[latest].lateness) latest = i;
    for (size_t i = 0; i < GYRE_MIN(count, TURNS_SHOWN); i++) {
        const gyre_story_turn *turn = &story->turns.items[i == last ? GYRE_MAX(i, latest) : i];
        add_turn(out, turn, files);
        if (i || (turn->kind != GYRE_CHOICE_TASK && turn->kind != GYRE_CHOICE_CUT)) continue;
        gyre_text_add_string(out, "  ");
        gyre_why_add_freedom(out, turn);
        gyre_text_add_string(out, "\n");
    }
    if (count > TURNS_SHOWN) gyre_text_add_string(out, "  Other choices go an unusual way, too.\n");
}

void gyre_why_add_lateness(gyre_text *out, const gyre_story *story, gyre_time lateness) {
    long long ms = lateness / GYRE_MS;
    if (story->latest.what) gyre_story_add_task(out, &story->latest);
    if (story->is_unknown) gyre_text_add_string(out, "something");
    gyre_text_format(out,
                     story->latest.what || story->is_unknown ? " is %lld ms late"
                                                             : "the process pauses for %lld ms",
                     ms);
}
