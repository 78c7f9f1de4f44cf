/* The root folder as the Node host sees it. Each folder is listed once and kept, as files are. */
#ifndef GYRE_HOST_DISK_H
#define GYRE_HOST_DISK_H

#include "host/files.h"
#include "node/file_system.h"

gyre_disk *gyre_disk_new(gyre_files *files);
void gyre_disk_free(gyre_disk *disk); /* Accepts NULL. */

#endif
