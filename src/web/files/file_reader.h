/* File API, #reading-data-section */
#ifndef GYRE_WEB_FILES_FILE_READER_H
#define GYRE_WEB_FILES_FILE_READER_H

#include "web/idl/missing.h"

gyre_global_builder gyre_web_build_file_reader;

#endif
