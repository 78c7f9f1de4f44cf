#include "cli/order.h"

#include "live/process/live.h"

bool cli_order_open(cli_order *order, const cli_options *options) {
    *order = (cli_order){0};
    if (options->has_seed) {
        gyre_shuffler_init(&order->shuffler, options->bounds, options->seed);
        order->chooser = &order->shuffler.chooser;
    }
    if (!options->schedule) return true;
    gyre_schedule schedule;
    const char *problem = gyre_live_is_schedule(options->schedule)
                              ? "is a schedule of the live host; add --host live"
                              : gyre_schedule_parse(options->schedule, &schedule);
    if (problem) return cli_refuse("'%s' %s", options->schedule, problem);
    gyre_replayer_init(&order->replayer, &schedule);
    order->shuffler.chooser.model = schedule.model;
    if (!order->chooser) order->chooser = &order->replayer.chooser;
    return true;
}

bool cli_order_close(cli_order *order) {
    const gyre_replayer *replayer = &order->replayer;
    gyre_release(&gyre_malloc, (void *)replayer->schedule.swaps);
    if (order->chooser != &replayer->chooser) return true;
    size_t count = replayer->schedule.count;
    return gyre_replayer_fitted(replayer) ||
           cli_refuse(
               "the schedule does not fit, so this run is not the one that it names: the program "
               "never offered its choice %zu of %zu. Have the program or the options changed? "
               "Run `gyre check` again.",
               GYRE_MIN(replayer->done + 1, count), count);
}
