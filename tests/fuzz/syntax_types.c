/* Erasing types leaves each line ending where it was. */
#include "fuzz.h"
#include "syntax/types.h"

static void try_text(const char *text, size_t length) {
    char *erased = gyre_copy_text(&gyre_malloc_or_exit, text, length);
    if (!gyre_erase_types(text, length, erased).line)
        for (size_t i = 0; i <= length; i++) assert((erased[i] == '\n') == (text[i] == '\n'));
    gyre_release(&gyre_malloc_or_exit, erased);
}
