/* Node's module resolution: node_modules, "main", "exports", "imports" and conditions. */
#ifndef GYRE_NODE_RESOLVE_H
#define GYRE_NODE_RESOLVE_H

#include "node/node_host.h"

typedef enum { GYRE_RESOLVE_REQUIRE, GYRE_RESOLVE_IMPORT, GYRE_RESOLVE_BROWSER } gyre_resolve_mode;

/* Puts in `out` the absolute path, or "node:NAME", that `specifier` means in the file `referrer`,
 * an absolute path. False with an exception pending. */
bool gyre_node_resolve(JSContext *ctx, gyre_disk *disk, gyre_resolve_mode mode,
                       const char *referrer, const char *specifier, gyre_text *out);
/* Strips "node:". NULL if the specifier names no built-in module. */
const char *gyre_node_builtin_name(const char *specifier);
/* What the "type" of the file's package says. */
gyre_module_format gyre_node_package_format(JSContext *ctx, gyre_disk *disk, const char *path);
/* Adds `text` with its percent escapes undone. */
void gyre_node_add_unescaped(gyre_text *out, const char *text, size_t length);

#endif
