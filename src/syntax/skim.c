#include "syntax/skim.h"

#include "base/text.h"
#include "base/vector.h"
#include "syntax/lines.h"
#include "syntax/pass.h"

#include <string.h>

static gyre_allocator *const scratch = &gyre_malloc_or_exit;

enum { LONG_ARRAY = 4096 };

typedef struct {
    uint32_t start;
    char closer;    /* A backtick stands for the brace that goes back into a template. */
    bool is_header; /* Of `if` or the like, so a statement follows. */
} group;

typedef struct skimmer skimmer;
struct skimmer {
    const char *text, *at, *end;
    void (*see_word)(skimmer *self, const char *word, size_t length);
    void (*see_group)(skimmer *self, group closed, uint32_t end);
    GYRE_VECTOR(group) open;
    bool after_value, after_header_word;
};

/* `words` has a space on either side of each. */
static bool is_among(const char *word, size_t length, const char *words) {
    for (const char *at = words + 1; *at; at = strchr(at, ' ') + 1)
        if (*at == *word && !strncmp(at, word, length) && at[length] == ' ') return true;
    return false;
}

static void skip_word(skimmer *self) {
    const char *word = self->at;
    while (self->at < self->end && gyre_is_name_byte(*self->at)) self->at++;
    size_t length = (size_t)(self->at - word);
    bool is_property = word > self->text && word[-1] == '.';
    if (self->see_word && !is_property) self->see_word(self, word, length);
    self->after_header_word = !is_property && is_among(word, length, " if while for with await ");
    self->after_value = is_property || !is_among(word, length,
                                                 " return typeof case in of new void delete else "
                                                 "do throw yield await instanceof ");
}

/* A string or a regular expression, after its first byte. */
static bool skip_quoted(skimmer *self, char quote) {
    for (bool in_class = false; self->at < self->end && *self->at != '\n';) {
        char next = *self->at++;
        if (next == '\\') self->at += 1 + (*self->at == '\r');
        if (quote == '/' && (next == '[' || next == ']')) in_class = next == '[';
        if (next == quote && !in_class) return self->after_value = true;
    }
    return false;
}

static void open_group(skimmer *self, char closer, bool is_header) {
    GYRE_PUSH(scratch, &self->open, (group){(uint32_t)(self->at - self->text), closer, is_header});
    self->after_value = false;
}

static bool skip_template(skimmer *self) {
    while (self->at < self->end) {
        char next = *self->at++;
        if (next == '\\') self->at++;
        if (next == '`') return self->after_value = true;
        if (next != '$' || *self->at != '{') continue;
        self->at++;
        open_group(self, '`', false);
        return true;
    }
    return false;
}

static bool close_group(skimmer *self, char closer) {
    if (!self->open.count) return false;
    group closed = self->open.items[--self->open.count];
    if (closed.closer == '`') return closer == '}' && skip_template(self);
    if (self->see_group) self->see_group(self, closed, (uint32_t)(self->at - 1 - self->text));
    self->after_value = closer != '}' && !closed.is_header;
    return closed.closer == closer;
}

static bool skip_after_slash(skimmer *self) {
    if (*self->at == '/') {
        self->at += strcspn(self->at, "\n");
    } else if (*self->at == '*') {
        const char *end = strstr(self->at + 1, "*/");
        if (!end) return false;
        self->at = end + 2;
    } else if (self->after_value) {
        self->after_value = false;
    } else {
        return skip_quoted(self, '/');
    }
    return true;
}

static bool skip_punctuation(skimmer *self) {
    char next = *self->at++;
    bool after_header_word = self->after_header_word;
    self->after_header_word = false;
    switch (next) {
    case '"':
    case '\'': return skip_quoted(self, next);
    case '`': return skip_template(self);
    case '/': return skip_after_slash(self);
    case '(': open_group(self, ')', after_header_word); return true;
    case '[': open_group(self, ']', false); return true;
    case '{': open_group(self, '}', false); return true;
    case ')':
    case ']':
    case '}': return close_group(self, next);
    case '+':
    case '-': /* `a++ / 2` */
        if (*self->at == next)
            self->at++;
        else
            self->after_value = false;
        return true;
    default: self->after_value = false; return true;
    }
}

static bool skim(skimmer *self, const char *text, size_t length) {
    self->text = self->at = text;
    self->end = text + length;
    if (gyre_starts_with(text, "#!")) self->at += strcspn(text, "\n");
    bool ok = true;
    while (ok && self->at < self->end) {
        if ((unsigned char)*self->at <= ' ')
            self->at++;
        else if (gyre_is_name_byte(*self->at))
            skip_word(self);
        else
            ok = skip_punctuation(self);
    }
    ok &= !self->open.count;
    GYRE_VECTOR_FREE(scratch, &self->open);
    return ok;
}

typedef struct {
    skimmer skimmer;
    const gyre_pass *pass;
    size_t length, last_found, next_found; /* The first is one past its offset, or 0. */
    GYRE_VECTOR(gyre_span) hollows;
} hollower;

static void hollow_group(skimmer *base, group closed, uint32_t end) {
    hollower *self = (hollower *)base;
    for (; self->next_found < end;
         self->next_found = self->pass->find(base->text, self->length, self->last_found))
        self->last_found = self->next_found + 1;
    if (self->last_found > closed.start || closed.closer == ')' ||
        (closed.closer == ']' && end - closed.start < LONG_ARRAY))
        return;
    while (self->hollows.count && GYRE_LAST(&self->hollows)->start >= closed.start)
        self->hollows.count--;
    GYRE_PUSH(scratch, &self->hollows, (gyre_span){closed.start, end});
}

char *gyre_hollow_out(const char *text, size_t length, const gyre_pass *pass) {
    hollower self = {{.see_group = hollow_group}, pass, length, 0, pass->find(text, length, 0)};
    char *copy = skim(&self.skimmer, text, length) ? gyre_copy_text(scratch, text, length) : NULL;
    for (size_t i = 0; copy && i < self.hollows.count; i++) {
        gyre_span span = self.hollows.items[i];
        memset(copy + span.start, ' ', span.end - span.start);
    }
    GYRE_VECTOR_FREE(scratch, &self.hollows);
    return copy;
}

typedef struct {
    skimmer skimmer;
    size_t depth, count;
} counter;

static void count_word(skimmer *base, const char *word, size_t length) {
    counter *self = (counter *)base;
    self->count +=
        base->open.count == self->depth && is_among(word, length, " const let var function class ");
}

size_t gyre_count_declarations(const char *text, size_t length, size_t depth) {
    counter self = {{.see_word = count_word}, depth};
    skim(&self.skimmer, text, length);
    return self.count;
}
