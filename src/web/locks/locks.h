/* Web Locks API */
#ifndef GYRE_WEB_LOCKS_LOCKS_H
#define GYRE_WEB_LOCKS_LOCKS_H

#include "web/idl/missing.h"

gyre_global_builder gyre_web_build_locks;
JSValue gyre_web_get_locks(JSContext *ctx, const gyre_js_object *navigator);

#endif
