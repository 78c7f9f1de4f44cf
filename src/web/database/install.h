/* Indexed Database API */
#ifndef GYRE_WEB_DATABASE_INSTALL_H
#define GYRE_WEB_DATABASE_INSTALL_H

#include "web/idl/missing.h"

gyre_global_builder gyre_web_build_database_global;

#endif
