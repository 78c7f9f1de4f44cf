/* The choice of where bytes from the network are cut into chunks. */
#include "loop/browser/cuts.h"

#include "loop/internal.h"

uint64_t gyre_loop_choose_cut(gyre_loop *loop, const uint64_t *cuts, size_t count) {
    timeline *line = loop->line;
    gyre_chooser *chooser = line->config.chooser;
    if (!chooser || chooser->indifferent || !count || !line->running || gyre_loop_is_model_1(loop))
        return 0;
    count = GYRE_MIN(count, GYRE_MOST_CUTS);
    gyre_option options[GYRE_MOST_CUTS + 1] = {
        {gyre_mix(task_name(line, line->running), GYRE_CHOICE_CUT), line->running}};
    for (size_t i = 0; i < count; i++) options[i + 1] = (gyre_option){cuts[i], line->running};
    size_t pick = chooser->choose(chooser, &(gyre_choice){GYRE_CHOICE_CUT, 0, count + 1, options});
    return pick ? cuts[pick - 1] : 0;
}

static const char *name_of(gyre_cut_kind kind) {
    switch (kind) {
    case GYRE_CUT_INSIDE_LINE: return "cut inside a line";
    case GYRE_CUT_INSIDE_CHARACTER: return "cut inside a character";
    case GYRE_CUT_BETWEEN_DELIMITERS: return "cut between two delimiters";
    case GYRE_CUT_AFTER_LINE: return "cut after a line";
    case GYRE_CUT_LINE_IN_THREE: return "cut twice inside one line";
    default: return "joined to the next";
    }
}

void gyre_cut_describe(gyre_text *out, uint64_t cut) {
    gyre_text_add_string(out, name_of(GYRE_CUT_KIND(cut)));
    if (GYRE_CUT_OFFSET(cut)) gyre_text_format(out, ", after byte %zu", GYRE_CUT_OFFSET(cut));
}
