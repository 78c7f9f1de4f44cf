/* Source maps (ECMA-426), read from a program's files when a place is to be shown to the user. */
#ifndef GYRE_HOST_SOURCE_MAPS_H
#define GYRE_HOST_SOURCE_MAPS_H

#include "host/files.h"
#include "js/js.h"

/* It lives outside the heap, and keeps each map that it has decoded. */
gyre_site_mapper *gyre_source_maps_new(gyre_files *files);
void gyre_source_maps_free(gyre_site_mapper *mapper); /* Accepts NULL. */

#endif
