/* Who answers a request: a folder, a recording or a real server. Each answer is made once and kept
 * outside the world's heap, so every schedule of a search gets the same. */
#ifndef GYRE_HOST_NETWORK_NETWORK_H
#define GYRE_HOST_NETWORK_NETWORK_H

#include "host/files.h"
#include "js/limits.h"
#include "web/loading/resource.h"

/* `root` is borrowed. */
gyre_network *gyre_network_new(gyre_files *root, const gyre_limits *limits);
void gyre_network_free(gyre_network *network); /* Accepts NULL. */
/* For a single run: a real server gets each repeat of a request too. */
void gyre_network_ask_each_time(gyre_network *network);

/* These take an option's value, and return false with a message in `error`. */
bool gyre_network_add_origin(gyre_network *network, const char *name_and_folder, gyre_text *error);
bool gyre_network_add_server(gyre_network *network, const char *path, gyre_text *error);
bool gyre_network_add_har(gyre_network *network, const char *path, gyre_text *error);
bool gyre_network_allow_host(gyre_network *network, const char *host, gyre_text *error);

#endif
