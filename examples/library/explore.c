/* A search box sends two requests and shows the last reply. The explorer finds the stale one. */
#include <gyre/explore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *shown;

static void show(void *text) {
    shown = text;
}
static const gyre_work_type reply = {"request sent", show};

static gyre_status request(gyre_loop *loop, char *query) {
    return gyre_loop_start_io(loop, GYRE_SOURCE_NETWORKING, GYRE_MS, (gyre_work){&reply, query},
                              NULL);
}

static gyre_status start(gyre_loop *loop, void *data) {
    shown = "";
    gyre_status status = request(loop, "ca");
    return status ? status : request(loop, "cat");
}

static bool finish(gyre_loop *loop, void *data) {
    return strcmp(shown, "cat") == 0;
}

int main(void) {
    gyre_experiment experiment = {.start = start, .finish = finish};
    gyre_findings found;
    if (gyre_explore(&experiment, &found)) return 1;
    if (found.conclusion != GYRE_FAILS) return 0;
    bool went_right;
    gyre_status status = gyre_replay(&experiment, found.schedule, &went_right);
    printf("under %s it shows '%s'\n", found.schedule, shown);
    free(found.schedule);
    return status != GYRE_OK;
}
