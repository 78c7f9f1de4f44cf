/* What a window has beyond src/web. An interface is built when script first names it. */
#include "dom/css/layout.h"
#include "dom/html/elements.h"

static const gyre_js_interface *const interfaces[] = {
    &gyre_node_interface,
    &gyre_element_interface,
    &gyre_attr_interface,
    &gyre_character_data_interface,
    &gyre_text_interface,
    &gyre_comment_interface,
    &gyre_instruction_interface,
    &gyre_doctype_interface,
    &gyre_fragment_interface,
    &gyre_document_interface,
    &gyre_html_document_interface,
    &gyre_xml_document_interface,
    &gyre_implementation_interface,
    &gyre_dom_parser_interface,
    &gyre_attribute_map_interface,
    &gyre_node_list_interface,
    &gyre_collection_interface,
    &gyre_all_interface,
    &gyre_radio_list_interface,
    &gyre_token_list_interface,
    &gyre_string_map_interface,
    &gyre_style_interface,
    &gyre_mutation_observer_interface,
    &gyre_mutation_record_interface,
    &gyre_range_interface,
    &gyre_tree_walker_interface,
    &gyre_node_iterator_interface,
    &gyre_node_filter_interface,
    &gyre_history_interface,
    &gyre_location_interface,
    &gyre_storage_interface,
    &gyre_navigator_interface,
    &gyre_storage_manager_interface,
    &gyre_scheduling_interface,
    &gyre_media_list_interface,
    &gyre_resize_observer_interface,
    &gyre_resize_entry_interface,
    &gyre_rect_interface,
    &gyre_fixed_rect_interface,
    &gyre_ui_event.interface,
    &gyre_focus_event.interface,
    &gyre_mouse_event.interface,
    &gyre_pointer_event.interface,
    &gyre_wheel_event.interface,
    &gyre_keyboard_event.interface,
    &gyre_input_event.interface,
    &gyre_composition_event.interface,
    &gyre_submit_event.interface,
    &gyre_toggle_event.interface,
    &gyre_hash_change_event.interface,
    &gyre_pop_state_event.interface,
    &gyre_page_transition_event.interface,
    &gyre_storage_event.interface,
    &gyre_media_query_event.interface,
    &gyre_animation_event.interface,
    &gyre_transition_event.interface,
};

static const struct {
    const char *name;
    JSCFunction *construct;
    const gyre_element_kind *kind;
} factories[] = {{"Image", gyre_construct_image, &gyre_image_kind},
                 {"Option", gyre_construct_option, &gyre_option_kind}};

static const gyre_js_interface *interface_at(size_t index) {
    return index < GYRE_COUNT(interfaces)
               ? interfaces[index]
               : gyre_element_interface_at(index - GYRE_COUNT(interfaces));
}

JSValue gyre_build_interface(JSContext *ctx, const char *name) {
    if (*name < 'A' || *name > 'Z') return JS_UNDEFINED;
    const gyre_js_interface *interface;
    for (size_t i = 0; (interface = interface_at(i)); i++) {
        if (!gyre_same(interface->name, name)) continue;
        gyre_js_expose(ctx, interface);
        return JS_GetPropertyStr(ctx, gyre_js_global(ctx), name);
    }
    for (size_t i = 0; i < GYRE_COUNT(factories); i++) {
        if (!gyre_same(factories[i].name, name)) continue;
        JSValue factory =
            JS_NewCFunction2(ctx, factories[i].construct, name, 0, JS_CFUNC_constructor, 0);
        JS_DefinePropertyValueStr(
            ctx, factory, "prototype",
            JS_DupValue(ctx, gyre_js_prototype(ctx, factories[i].kind->interface)), 0);
        JS_DefinePropertyValueStr(ctx, gyre_js_global(ctx), name, JS_DupValue(ctx, factory),
                                  JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE);
        return factory;
    }
    return JS_UNDEFINED;
}

static void free_singletons(JSContext *ctx, void *state) {
    gyre_map *objects = state;
    for (size_t i = 0; i < objects->capacity; i++) gyre_web_release(objects->slots[i].value);
    gyre_map_free(gyre_js_allocator(ctx), objects);
}

JSValue gyre_singleton(JSContext *ctx, const gyre_js_interface *interface) {
    static const gyre_js_state_type type = {sizeof(gyre_map), NULL, free_singletons};
    gyre_map *objects = gyre_js_state(ctx, &type);
    if (!gyre_map_get(objects, (uintptr_t)interface))
        gyre_map_set(gyre_js_allocator(ctx), objects, (uintptr_t)interface,
                     gyre_js_create(ctx, interface));
    return gyre_web_wrap(gyre_map_get(objects, (uintptr_t)interface));
}

void gyre_install_dom(JSContext *ctx) {
    gyre_install_window_family(ctx);
    gyre_define_handlers(ctx, gyre_js_global(ctx));
    gyre_define_window_handlers(ctx, gyre_js_global(ctx));
    gyre_install_location(ctx);
    gyre_install_history(ctx);
    gyre_install_storage(ctx);
    gyre_install_dialogs(ctx);
    gyre_install_navigator(ctx);
    gyre_install_viewport(ctx);
}
