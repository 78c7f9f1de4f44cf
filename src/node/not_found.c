/* Programs read these errors to tell an optional dependency from a broken one, so they are as
 * Node's. */
#include "js/modules/modules.h"
#include "node/parts.h"
#include "web/fetch/fetch.h"
#include "web/idl/scoped.h"

#include <string.h>

enum { MOST_PARENTS = 1000 }; /* A program can make a module its own parent. */

static void add_to_error(JSContext *ctx, const char *key, JSValue value) {
    JSValue error = JS_GetException(ctx);
    JS_DefinePropertyValueStr(ctx, error, key, value, JS_PROP_C_W_E);
    JS_Throw(ctx, error);
}

void gyre_node_throw_not_required(JSContext *ctx, const char *specifier, const char *referrer) {
    GYRE_TEXT(lines);
    JSValue stack = JS_NewArray(ctx), file = JS_NewString(ctx, referrer),
            module = gyre_node_cached_module(ctx, referrer);
    for (uint32_t i = 0; i < MOST_PARENTS && JS_IsString(file); i++) {
        gyre_text_add_string(&lines, "\n- ");
        gyre_add_usv_string(ctx, &lines, file);
        JS_SetPropertyUint32(ctx, stack, i, file);
        gyre_js_assign(ctx, &module,
                       JS_IsObject(module) ? JS_GetPropertyStr(ctx, module, "parent") : JS_NULL);
        file = JS_IsObject(module) ? JS_GetPropertyStr(ctx, module, "filename") : JS_NULL;
    }
    JS_FreeValue(ctx, file);
    JS_FreeValue(ctx, module);
    gyre_node_throw(ctx, "MODULE_NOT_FOUND", "Cannot find module '%s'\nRequire stack:%s", specifier,
                    lines.bytes);
    add_to_error(ctx, "requireStack", stack);
}

void gyre_node_throw_not_imported(JSContext *ctx, const char *specifier, const char *referrer,
                                  const char *path) {
    if (!path) {
        size_t scope =
            specifier[0] == '@' && strchr(specifier, '/') ? strcspn(specifier, "/") + 1 : 0;
        gyre_node_throw(ctx, "ERR_MODULE_NOT_FOUND", "Cannot find package '%.*s' imported from %s",
                        (int)(scope + strcspn(specifier + scope, "/")), specifier, referrer);
        return;
    }
    GYRE_TEXT(url);
    gyre_text_add_string(&url, "file://");
    gyre_js_add_escaped_path(&url, path);
    gyre_node_throw(ctx, "ERR_MODULE_NOT_FOUND", "Cannot find module '%s' imported from %s", path,
                    referrer);
    add_to_error(ctx, "url", JS_NewString(ctx, url.bytes));
}
