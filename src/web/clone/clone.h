/* HTML, #safe-passing-of-structured-data */
#ifndef GYRE_WEB_CLONE_CLONE_H
#define GYRE_WEB_CLONE_CLONE_H

#include "js/bindings/binding.h"

/* A serialized value. It lives in the heap and belongs to no realm or runtime. */
typedef struct gyre_clone gyre_clone;

void gyre_web_install_clone(JSContext *ctx);

/* A "transfer list" is undefined, for none, or an array of objects that one of these two made.
 * Both return JS_EXCEPTION on bad input. */

/* Converts a StructuredSerializeOptions dictionary, which may be undefined. */
JSValue gyre_web_transfer_option(JSContext *ctx, JSValueConst options);
/* Converts a sequence<object>. */
JSValue gyre_web_transfer_sequence(JSContext *ctx, JSValueConst sequence);
/* Converts the last argument of MessagePort's postMessage, which is either of those. */
JSValue gyre_web_transfer_argument(JSContext *ctx, JSValueConst argument);
bool gyre_web_transfer_includes(JSContext *ctx, JSValueConst transfer_list, JSValueConst object);

/* #structuredserializewithtransfer. NULL with an exception pending. */
gyre_clone *gyre_web_serialize(JSContext *ctx, JSValueConst value, JSValueConst transfer_list);
/* #structureddeserializewithtransfer. May be repeated if nothing was transferred. Unless it is
 * NULL, `*transferred` gets a new array of the transferred ports, or
 * undefined if there are none or the result is JS_EXCEPTION. */
JSValue gyre_web_deserialize(JSContext *ctx, gyre_clone *clone, JSValue *transferred);
/* Adds an owner, who must call gyre_web_clone_free too. */
gyre_clone *gyre_web_clone_share(gyre_clone *clone);
void gyre_web_clone_free(gyre_clone *clone); /* Accepts NULL. */

/* How instances of one interface cross. `data` is C memory from gyre_js_allocator that refers to
 * no realm. An interface is serializable, transferable or both; leave out the other functions. */
typedef struct {
    const gyre_js_interface *interface;

    void *(*serialize)(JSContext *ctx, void *object); /* NULL with an exception pending. */
    JSValue (*deserialize)(JSContext *ctx, const void *data);

    bool (*is_detached)(const void *object);
    void *(*transfer)(JSContext *ctx, void *object); /* Detaches the object. Cannot fail. */
    JSValue (*receive)(JSContext *ctx, void *data);  /* Takes over `data`. Cannot fail. */

    /* Frees what `serialize` made, or what `transfer` made and nobody received. */
    void (*drop)(gyre_allocator *allocator, void *data);
} gyre_clone_type;

/* `type` is static. Register it in each realm that sends or receives the interface. */
void gyre_web_register_clone_type(JSContext *ctx, const gyre_clone_type *type);

#endif
