/* The form of a serialized value, shared by the writer and the reader. It never leaves the process.
 *
 * The stream is a tag byte and that tag's fields for each value, in depth-first order. Objects are
 * numbered as they begin, after those in the transfer list, so that a repeat can name the first. */
#ifndef GYRE_WEB_CLONE_CLONE_RECORD_H
#define GYRE_WEB_CLONE_CLONE_RECORD_H

#include "js/engine/slots.h"
#include "web/clone/clone.h"

typedef enum {
    CLONE_IMMEDIATE, /* A JSValue that points to nothing. */
    CLONE_INTEGER,   /* An int32_t. */
    CLONE_STRING,    /* A run of bytes: its size, then itself. */
    CLONE_BIG_INT,   /* A run in the engine's own format. */
    CLONE_REPEAT,    /* An object's number. */
    CLONE_BOXED,     /* A value. */
    CLONE_DATE,      /* A value. */
    CLONE_REGEXP,    /* A run each for the pattern and the flags. */
    CLONE_BUFFER,    /* The largest length, then a run. */
    CLONE_VIEW,      /* A gyre_js_view, then a value. */
    CLONE_MAP,       /* A count, then as many values. */
    CLONE_SET,       /* The same. */
    CLONE_ERROR,     /* An index into gyre_clone_error_names, then properties. */
    CLONE_ARRAY,     /* The length, then properties. */
    CLONE_OBJECT,    /* Properties. */
    CLONE_PLATFORM,  /* An index into `serialized`. */

    /* Each property is one of these keys and a value. */
    CLONE_INDEX_KEY, /* A uint32_t. */
    CLONE_NAME_KEY,  /* A run. */
    CLONE_END,
} clone_tag;

typedef struct {
    const gyre_clone_type *type; /* NULL for a transferred buffer. */
    void *data;                  /* NULL once received. */
    size_t length;               /* These two describe a buffer. */
    int64_t max_length;
} clone_attachment;

struct gyre_clone {
    size_t owners;
    JSValue immediate; /* The whole value, if the stream is empty. */
    gyre_text stream;
    GYRE_VECTOR(clone_attachment) transferred, serialized;
};

enum { CLONE_ERROR_KINDS = 7 };
extern const char *const gyre_clone_error_names[CLONE_ERROR_KINDS];
JSValueConst gyre_clone_error_prototype(JSContext *ctx, size_t kind);

uint32_t gyre_clone_list_length(JSContext *ctx, JSValueConst transfer_list);

/* The registered type of a platform object, or NULL. */
const gyre_clone_type *gyre_clone_type_of(JSContext *ctx, JSValueConst value);
bool gyre_clone_type_is_registered(JSContext *ctx, const gyre_clone_type *type);

extern const gyre_clone_type gyre_exception_clone_type;

#endif
