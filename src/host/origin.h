/* The made-up http origin whose "/" is the root folder, and the modules that it serves. */
#ifndef GYRE_HOST_ORIGIN_H
#define GYRE_HOST_ORIGIN_H

#include "host/disk.h"
#include "js/modules/modules.h"
#include "web/loading/resource.h"

typedef struct {
    gyre_module_loader loader;
    gyre_files *files;
    gyre_disk *disk;
} gyre_origin;

void gyre_origin_init(gyre_origin *origin, gyre_files *files, gyre_disk *disk);

#endif
