/* The glossary, for the terminal. */
#ifndef GYRE_VIEW_GLOSSARY_H
#define GYRE_VIEW_GLOSSARY_H

#include "base/text.h"

void gyre_glossary_list(gyre_text *out);
/* False if there is no such term; `out` then holds the nearest one, if any is near. */
bool gyre_glossary_explain(gyre_text *out, const char *term, const char *voice);

#endif
