#include "view/narration.h"

#include "view/assets.h"
#include "view/data.h"

static gyre_allocator *const memory = &gyre_malloc_or_exit;

enum { LONGEST_QUOTE = 60 };

typedef struct {
    const gyre_trace *trace;
    gyre_data content;
    JSValueConst voice;
    gyre_map phrases; /* By the hash of section and key. */
    gyre_text line;
} narrator;

/* What a sentence is about. */
typedef struct {
    const gyre_trace_step *step;
    int32_t item, function;
    double amount;
} topic;

static const char *phrase(narrator *self, const char *section, const char *key, const char *case_) {
    char name[128];
    (void)snprintf(name, sizeof name, "%s%s%s", key, case_ ? ":" : "", case_ ? case_ : "");
    uint64_t hash = gyre_hash(gyre_hash(0, section, strlen(section)), name, strlen(name));
    const char *found = gyre_map_get(&self->phrases, hash);
    if (!found) {
        JSValueConst table = gyre_data_get(&self->content, self->voice, section);
        found = gyre_data_text(&self->content, table, name);
        gyre_map_set(memory, &self->phrases, hash, (void *)(found ? found : ""));
    }
    return found && *found ? found : NULL;
}

static const char *string(const narrator *self, int32_t index) {
    return gyre_trace_string(self->trace, index);
}

static const char *queue_name(const narrator *self, int32_t item) {
    return string(self, self->trace->queues.items[self->trace->items.items[item].queue].name);
}

static void add_code(narrator *self, const gyre_trace_site *site) {
    const char *at = string(self, self->trace->files.items[site->file].text);
    for (int line = 1; line < site->line && strchr(at, '\n'); line++) at = strchr(at, '\n') + 1;
    size_t end = strcspn(at, "\r\n");
    if (site->end_line == site->line) end = GYRE_MIN(end, (size_t)site->end_column);
    size_t start = GYRE_MIN(end, (size_t)site->column), cut = GYRE_MIN(end, start + LONGEST_QUOTE);
    while (cut < end && (at[cut] & 0xc0) == 0x80) cut++;
    gyre_text_format(&self->line, "%.*s%s", (int)(cut - start), at + start, cut < end ? "…" : "");
}

static void fill(narrator *self, const char *pattern, topic about);

static bool marks(const narrator *self, const gyre_trace_step *step,
                  const gyre_trace_function *function) {
    if (step->site == GYRE_NONE) return false;
    const gyre_trace_site *site = &self->trace->sites.items[step->site];
    return site->file == function->file && site->line == function->line;
}

/* A step's sentence names no line but the one that the step marks. */
static void add_function(narrator *self, int32_t index, topic about) {
    const gyre_trace_function *function = &self->trace->functions.items[index];
    if (function->name != GYRE_NONE) {
        gyre_text_format(&self->line, "`%s`", string(self, function->name));
        return;
    }
    const char *case_ = function->file ? "elsewhere" : NULL;
    if (function->file == GYRE_NONE || (about.step && !marks(self, about.step, function)))
        case_ = about.item == GYRE_NONE ? "running" : "waiting";
    fill(self, phrase(self, "words", "anonymous", case_),
         (topic){NULL, GYRE_NONE, index, function->line});
}

static void add_item(narrator *self, topic about) {
    const gyre_trace_item *item = &self->trace->items.items[about.item];
    if (item->function != GYRE_NONE) {
        add_function(self, item->function, about);
        return;
    }
    const char *known = phrase(self, "words", "type", string(self, item->type));
    fill(self, known ? known : phrase(self, "words", "type", NULL), (topic){NULL, about.item});
    if (about.step || item->site == GYRE_NONE) return;
    const gyre_trace_site *site = &self->trace->sites.items[item->site];
    gyre_text_format(&self->line, " from %s:%d",
                     string(self, self->trace->files.items[site->file].name), site->line);
}

static void add_value(narrator *self, const char *name, topic about) {
    const gyre_trace *trace = self->trace;
    gyre_text *out = &self->line;
    if (strcmp(name, "amount") == 0) {
        gyre_text_format(out, "%.15g", about.amount);
    } else if (strcmp(name, "fn") == 0) {
        add_function(self, about.function, about);
    } else if (strcmp(name, "file") == 0) {
        int32_t file = about.step ? trace->sites.items[about.step->site].file
                                  : trace->functions.items[about.function].file;
        gyre_text_add_string(out, string(self, trace->files.items[file].name));
    } else if (strcmp(name, "item") == 0) {
        add_item(self, about);
    } else if (strcmp(name, "type") == 0) {
        gyre_text_add_string(out, string(self, trace->items.items[about.item].type));
    } else if (strcmp(name, "source") == 0) {
        gyre_text_add_string(out, queue_name(self, about.item));
    } else if (strcmp(name, "queue") == 0) {
        const char *own = phrase(self, "words", "queue", queue_name(self, about.item));
        fill(self, own ? own : phrase(self, "words", "queue", NULL), about);
    } else if (strcmp(name, "timeout") == 0) {
        gyre_text_format(out, "%lld",
                         (long long)GYRE_MAX(0, trace->items.items[about.item].timeout_ms));
    } else if (!about.step) {
        return;
    } else if (strcmp(name, "text") == 0) {
        gyre_text_add_string(out, string(self, about.step->subject));
    } else if (strcmp(name, "line") == 0) {
        gyre_text_format(out, "%d", trace->sites.items[about.step->site].line);
    } else if (strcmp(name, "code") == 0) {
        add_code(self, &trace->sites.items[about.step->site]);
    }
}

static void fill(narrator *self, const char *pattern, topic about) {
    for (const char *open; (open = strchr(pattern, '{')); pattern = strchr(open, '}') + 1) {
        char name[16];
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(open + 1, "}"), open + 1);
        gyre_text_add(&self->line, pattern, (size_t)(open - pattern));
        add_value(self, name, about);
    }
    gyre_text_add_string(&self->line, pattern);
}

static void put_line(FILE *file, const char *lead, const char *text) {
    gyre_put_printable(file, lead, strlen(lead));
    gyre_put_printable(file, text, strlen(text));
    fputs("\n", file);
}

static void say(narrator *self, FILE *file, const char *lead, const char *pattern, topic about) {
    gyre_text_truncate(&self->line, 0);
    fill(self, pattern, about);
    char *first = self->line.bytes;
    if (*first >= 'a' && *first <= 'z') *first -= 'a' - 'A';
    put_line(file, lead, first);
}

static topic topic_of(const gyre_trace_step *step) {
    return (topic){step, gyre_step_is_of_item(step) ? step->subject : GYRE_NONE,
                   gyre_step_is_of_function(step) ? step->subject : GYRE_NONE};
}

/* The most particular sentence that the voice has for the step. */
static const char *pattern_for(narrator *self, topic about) {
    const gyre_trace *trace = self->trace;
    const char *kind = gyre_trace_kind_names[about.step->kind], *found = NULL;
    if (about.item != GYRE_NONE) {
        char type[96];
        (void)snprintf(type, sizeof type, "type %s",
                       string(self, trace->items.items[about.item].type));
        found = phrase(self, "steps", kind, type);
        if (!found) found = phrase(self, "steps", kind, queue_name(self, about.item));
    } else if (about.function != GYRE_NONE) {
        if (gyre_trace_is_script(trace, about.function))
            found = phrase(self, "steps", kind, "script");
    } else if (about.step->site != GYRE_NONE) {
        found = phrase(self, "steps", kind, "placed");
    }
    return found ? found : phrase(self, "steps", kind, NULL);
}

static void tell_choice(narrator *self, FILE *file, const gyre_trace_choice *choice) {
    static const char lead[] = "            ? ";
    for (size_t i = 0; i < choice->listed; i++) {
        const gyre_trace_option *option = &self->trace->options.items[choice->first_option + i];
        bool is_timing = choice->kind == GYRE_CHOICE_TIMING;
        if (i == choice->taken || (choice->kind != GYRE_CHOICE_TASK && !is_timing)) continue;
        gyre_time late_ms = option->lateness / GYRE_MS;
        const char *key = late_ms ? "other-late" : "other";
        if (is_timing) key = option->item == GYRE_NONE ? "timing-none" : "timing-ready";
        say(self, file, lead, phrase(self, "why", key, NULL),
            (topic){NULL, option->item, GYRE_NONE, (double)late_ms});
        fprintf(file, "%*s--schedule %s\n", (int)strlen(lead), "", string(self, option->schedule));
    }
}

static void start(narrator *self, const gyre_trace *trace, const char *voice) {
    *self = (narrator){.trace = trace, .line = {memory}};
    gyre_data *content = &self->content;
    gyre_data_parse(content, gyre_content, strlen(gyre_content));
    self->voice = gyre_data_get(content, gyre_data_get(content, content->root, "voices"), voice);
}

static void finish(narrator *self, FILE *file) {
    GYRE_EACH (const gyre_trace_finding, found, &self->trace->findings)
        if (found->item != GYRE_NONE) /* The report of a stop has been printed. */
            say(self, file, "! ", phrase(self, "findings", found->kind, NULL),
                (topic){NULL, found->item, GYRE_NONE, found->amount});
    GYRE_EACH (const int32_t, note, &self->trace->notes)
        put_line(file, "Note: ", string(self, *note));
    gyre_text_free(&self->line);
    gyre_map_free(memory, &self->phrases);
    gyre_data_free(&self->content);
}

void gyre_narrate(FILE *file, const gyre_trace *trace, const char *voice) {
    narrator self;
    start(&self, trace, voice);
    size_t choice = 0;
    for (size_t at = 0; at < trace->steps.count; at++) {
        const gyre_trace_step *step = &trace->steps.items[at];
        const char *lane = string(&self, trace->lanes.items[step->lane]);
        bool is_turn = step->kind == GYRE_TRACE_START || step->kind == GYRE_TRACE_END ||
                       step->kind == GYRE_TRACE_SLEEP || step->kind >= GYRE_TRACE_CUT;
        char lead[128];
        (void)snprintf(lead, sizeof lead, "%7.1f ms  %s%.60s%s", (double)step->time / GYRE_MS,
                       is_turn ? "" : "  ", lane, *lane ? ": " : "");
        say(&self, file, lead, pattern_for(&self, topic_of(step)), topic_of(step));
        while (choice < trace->choices.count && (size_t)trace->choices.items[choice].step <= at)
            tell_choice(&self, file, &trace->choices.items[choice++]);
    }
    finish(&self, file);
}

void gyre_narrate_findings(FILE *file, const gyre_trace *trace, const char *voice) {
    narrator self;
    start(&self, trace, voice);
    finish(&self, file);
}
