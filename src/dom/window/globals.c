/* What a window has beyond src/web. An interface is built when script first names it. */
#include "dom/components/components.h"
#include "dom/css/layout.h"
#include "dom/html/elements.h"
#include "web/idl/missing.h"

static const gyre_js_interface *const interfaces[] = {GYRE_DOM_WINDOW_INTERFACES};

static const struct {
    const char *name;
    JSCFunction *construct;
    const gyre_element_kind *kind;
} factories[] = {{"Image", gyre_construct_image, &gyre_image_kind},
                 {"Option", gyre_construct_option, &gyre_option_kind}};

static bool build_interface(JSContext *ctx, const char *name) {
    if (gyre_web_expose_named(ctx, name, interfaces, GYRE_COUNT(interfaces))) return true;
    for (size_t i = 0; i < GYRE_COUNT(factories); i++) {
        if (!gyre_same(factories[i].name, name)) continue;
        JSValue factory =
            JS_NewCFunction2(ctx, factories[i].construct, name, 0, JS_CFUNC_constructor, 0);
        JS_DefinePropertyValueStr(
            ctx, factory, "prototype",
            JS_DupValue(ctx, gyre_js_prototype(ctx, factories[i].kind->interface)), 0);
        JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), name, factory,
                                  JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
        return true;
    }
    return false;
}

void gyre_install_dom(JSContext *ctx) {
    gyre_web_offer_globals(ctx, build_interface);
    gyre_install_window_family(ctx);
    gyre_define_handlers(ctx, gyre_js_global(ctx));
    gyre_define_window_handlers(ctx, gyre_js_global(ctx));
    gyre_install_registry(ctx);
    gyre_install_location(ctx);
    gyre_install_history(ctx);
    gyre_install_storage(ctx);
    gyre_install_dialogs(ctx);
    gyre_install_navigator(ctx);
    gyre_install_viewport(ctx);
}
