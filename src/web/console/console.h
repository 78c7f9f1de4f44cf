/* What the console's files share. */
#ifndef GYRE_WEB_CONSOLE_CONSOLE_H
#define GYRE_WEB_CONSOLE_CONSOLE_H

#include "js/bindings/binding.h"

/* Draws the object `data` as console.table does. `columns` is undefined or the names to show.
 * False with an exception pending. */
bool gyre_web_add_table(JSContext *ctx, gyre_text *out, JSValueConst data, JSValueConst columns);

void gyre_web_install_console(JSContext *ctx);

#endif
