/* The order that --schedule or --seed asks for. */
#ifndef GYRE_CLI_ORDER_H
#define GYRE_CLI_ORDER_H

#include "cli/options.h"

typedef struct {
    gyre_chooser *chooser; /* NULL for the usual order. It points into this structure. */
    gyre_replayer replayer;
    gyre_shuffler shuffler;
} cli_order;

/* Both print the reason and return false: if the ID is bad, and if the run did not fit it. */
bool cli_order_open(cli_order *order, const cli_options *options);
bool cli_order_close(cli_order *order);

#endif
