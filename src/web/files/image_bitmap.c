/* HTML, #images-2, for a Blob. gyre has no pixels, so a bitmap is only its size. */
#include "web/fetch/fetch.h"
#include "web/files/files.h"
#include "web/loading/image_size.h"

#define USUAL_DECODING GYRE_MS

typedef struct {
    gyre_js_object object;
    double size[2];
} bitmap;

static JSValue get_side(JSContext *ctx, const bitmap *self, int axis) {
    return JS_NewFloat64(ctx, self->size[axis]);
}

static JSValue close_bitmap(JSContext *ctx, bitmap *self, int argc, JSValueConst *argv) {
    self->size[0] = self->size[1] = 0;
    return JS_UNDEFINED;
}

GYRE_INTERFACE(ImageBitmap,
    .size = sizeof(bitmap),
    width = get_side(0),
    height = get_side(1),
    exact(close = close_bitmap));

static JSValue decode(JSContext *ctx, const gyre_blob *blob) {
    double size[2];
    if (!blob->length ||
        !gyre_web_read_image_size(ctx, blob->bytes, blob->length, blob->type.bytes, size))
        return gyre_web_throw(ctx, "InvalidStateError", "The source image could not be decoded.");
    bitmap *made = gyre_js_create(ctx, &gyre_idl_ImageBitmap);
    memcpy(made->size, size, sizeof size);
    return made->object.self;
}

static JSValue create(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv) {
    static const gyre_work_type work = GYRE_LATER_WORK("image decoded");
    const gyre_blob *blob = gyre_js_as(ctx, argv[0], &gyre_idl_Blob);
    if (!blob || argc > 1)
        return gyre_js_refuse(ctx, "createImageBitmap, but for a Blob with no options,",
                              "do without it, or define a stand-in");
    return gyre_promise_later(ctx, (gyre_later){&work, GYRE_SOURCE_FILE_READING, USUAL_DECODING},
                              decode(ctx, blob));
}

GYRE_MEMBERS(bitmap_globals, Window, createImageBitmap = create);

bool gyre_web_build_image_bitmap(JSContext *ctx, const char *name) {
    if (strcmp(name, "createImageBitmap") != 0)
        return gyre_web_expose_named(ctx, name, &(const gyre_js_interface *){&gyre_idl_ImageBitmap},
                                     1);
    gyre_js_define_globals(ctx, bitmap_globals, GYRE_COUNT(bitmap_globals));
    return true;
}
