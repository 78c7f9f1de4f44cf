/* Follows a script of package.json to its test runners. */
#ifndef GYRE_LIVE_PROCESS_SCRIPT_H
#define GYRE_LIVE_PROCESS_SCRIPT_H

#include "base/text.h"
#include "view/data.h"

/* Shell commands, joined by &&. Linters are left out, and so is all that follows the last runner.
 */
typedef struct {
    gyre_text preparation, runners;
    bool fans_out; /* It runs the scripts of a workspace's packages. */
} gyre_live_script;

/* `scripts` is that member of a package.json in `folder`. Free both texts. */
gyre_live_script gyre_live_follow_script(gyre_data *data, JSValueConst scripts, const char *folder);

#endif
