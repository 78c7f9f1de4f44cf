/* The ways to read a Blob that are built when script first names them. */
#ifndef GYRE_WEB_FILES_FILES_H
#define GYRE_WEB_FILES_FILES_H

#include "web/idl/missing.h"

gyre_global_builder gyre_web_build_file_reader, gyre_web_build_image_bitmap;

#endif
