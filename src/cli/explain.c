/* gyre explain */
#include "cli/options.h"
#include "view/glossary.h"

#include <stdio.h>

int cli_explain(const cli_options *options, const gyre_program *program) {
    gyre_text text = {&gyre_malloc_or_exit};
    const char *term = options->words.bytes;
    bool found = !term || gyre_glossary_explain(&text, term, options->voice);
    if (!term) {
        gyre_text_add_string(&text, "gyre explain TERM [--voice kitchen|developer|spec]\n\n");
        gyre_glossary_list(&text);
    }
    if (found)
        fputs(text.bytes, stdout);
    else if (text.length)
        cli_refuse("the glossary has no '%s'; did you mean '%s'?", term, text.bytes);
    else
        cli_refuse("the glossary has no '%s'; `gyre explain` lists its terms", term);
    gyre_text_free(&text);
    return found ? 0 : EXIT_USAGE;
}
