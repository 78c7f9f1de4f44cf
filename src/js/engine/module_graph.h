/* What the engine knows of the modules that one imports, however indirectly. */
#ifndef GYRE_JS_ENGINE_MODULE_GRAPH_H
#define GYRE_JS_ENGINE_MODULE_GRAPH_H

#include "base/base.h"

#include <quickjs.h>

typedef struct {
    bool has_await;  /* At the top level of any of them. */
    bool is_running; /* The engine cannot link such a graph. */
} gyre_module_graph;

/* For a module that has been compiled. */
gyre_module_graph gyre_engine_module_graph(JSValueConst module, gyre_allocator *scratch);

#endif
