#include "js/engine/module_graph.h"

#include "base/map.h"
#include "base/vector.h"
#include "js/engine/mirrors.h"

gyre_module_graph gyre_engine_module_graph(JSValueConst module, gyre_allocator *scratch) {
    gyre_module_graph graph = {0};
    gyre_map seen = {0};
    GYRE_VECTOR(void *) left = {0};
    GYRE_PUSH(scratch, &left, JS_VALUE_GET_PTR(module));
    while (left.count) {
        void *each = left.items[--left.count];
        if (!each || gyre_map_get(&seen, (uintptr_t)each)) continue;
        gyre_map_set(scratch, &seen, (uintptr_t)each, each);
        graph.has_await |= BITS_AT(each, JSModuleDef__has_tla, 8) != 0;
        graph.is_running |=
            BITS_AT(each, JSModuleDef__status, 8) == ENGINE_JS_MODULE_STATUS_EVALUATING;
        const char *entry = AT(const char *, each, JSModuleDef__req_module_entries);
        for (int i = 0; i < AT(int, each, JSModuleDef__req_module_entries_count); i++)
            GYRE_PUSH(
                scratch, &left,
                AT(void *, entry + i * ENGINE_SIZE_JSReqModuleEntry, JSReqModuleEntry__module));
    }
    GYRE_VECTOR_FREE(scratch, &left);
    gyre_map_free(scratch, &seen);
    return graph;
}
