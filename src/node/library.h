/* What cmake/node_library takes from the pinned Node. The two arrays of names end in a null entry.
 */
#ifndef GYRE_NODE_LIBRARY_H
#define GYRE_NODE_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

/* A module of Node's, or under "facts/" a list of its names, as a function with Node's parameters.
 */
typedef struct {
    const char *id;
    const uint8_t *bytecode;
    size_t size;
} gyre_node_compiled;

extern const gyre_node_compiled gyre_node_library[];
/* As `builtinModules` has them: one that needs "node:" has it here. */
extern const char *const gyre_node_builtin_modules[];
/* For gyre_node_complete. */
extern const char gyre_node_timeout_members[], gyre_node_immediate_members[],
    gyre_node_module_members[], gyre_node_require_members[], gyre_node_resolve_members[];

#endif
