#include "js/repairs/many_declarations.h"

#include "js/agent.h"
#include "js/engine/engine.h"
#include "syntax/outline.h"
#include "syntax/skim.h"

enum { MANY = 12000, PER_PART = 2000 };

static JSValue compile(JSContext *ctx, const gyre_text *text, const char *file, int flags) {
    return __JS_EvalInternal(ctx, gyre_js_global(ctx), gyre_text_string(text), text->length, file,
                             flags, -1);
}

/* Keeps lines and columns. Only the last line needs its spaces. */
static void add_padding(gyre_text *out, const char *start, const char *end) {
    for (const char *newline; (newline = memchr(start, '\n', (size_t)(end - start)));
         start = newline + 1)
        gyre_text_add(out, "\n", 1);
    for (; start < end; start++)
        if ((*start & 0xc0) != 0x80) gyre_text_add(out, " ", 1);
}

/* Function declarations come first, since they are hoisted. */
static JSValue compile_in_parts(JSContext *ctx, const char *text, const gyre_outline *outline,
                                const char *file, int flags) {
    JSValue parts = JS_NewArray(ctx), compiled = JS_UNDEFINED;
    gyre_text part = {gyre_js_allocator(ctx)};
    const gyre_statement *all = outline->statements.items, *end = all + outline->statements.count;
    uint32_t count = 0;
    flags |= JS_EVAL_FLAG_COMPILE_ONLY | (outline->is_strict ? JS_EVAL_FLAG_STRICT : 0);
    for (int functions = 1; functions >= 0; functions--) {
        for (const gyre_statement *next = all; next < end && !JS_IsException(compiled);) {
            gyre_text_truncate(&part, 0);
            const char *copied = text;
            for (size_t taken = 0; next < end && taken < PER_PART; next++) {
                if (next->is_function != functions) continue;
                /* A semicolon parts two that another stood between, in the place of a space. */
                if (taken++ && next[-1].is_function != functions) {
                    gyre_text_add(&part, ";", 1);
                    copied += *copied != '\n';
                }
                add_padding(&part, copied, text + next->span.start);
                copied = text + next->span.end;
                gyre_text_add(&part, text + next->span.start, next->span.end - next->span.start);
            }
            compiled = compile(ctx, &part, file, flags);
            if (!JS_IsException(compiled))
                JS_DefinePropertyValueUint32(ctx, parts, count++, compiled, JS_PROP_C_W_E);
        }
    }
    gyre_text_free(&part);
    if (!JS_IsException(compiled)) return parts;
    JS_FreeValue(ctx, parts);
    return JS_EXCEPTION;
}

static JSValue compile_nested(JSContext *ctx, const char *text, size_t length,
                              const gyre_outline *outline, const char *file, int flags) {
    gyre_text nested = {gyre_js_allocator(ctx)};
    const gyre_statement *all = outline->statements.items;
    size_t copied = 0, depth = 0, count = outline->statements.count;
    for (size_t i = PER_PART; i < count; i++) {
        if (!all[i].may_start_nest) continue;
        gyre_text_add(&nested, text + copied, all[i - 1].span.end - copied);
        gyre_text_add_string(&nested, ";(()=>{;");
        copied = all[i - 1].span.end;
        depth++;
        i += PER_PART;
    }
    gyre_text_add(&nested, text + copied, all[count - 1].span.end - copied);
    copied = all[count - 1].span.end;
    for (size_t i = 0; i < depth; i++) gyre_text_add_string(&nested, "})()");
    gyre_text_add(&nested, text + copied, length - copied);
    /* `await` would turn into a name, or an error. */
    bool is_safe = depth && !((flags & JS_EVAL_TYPE_MODULE) &&
                              strstr(text + all[PER_PART].span.start, "await"));
    JSValue result = is_safe ? compile(ctx, &nested, file, flags) : JS_UNDEFINED;
    gyre_text_free(&nested);
    return result;
}

JSValue gyre_compile_many_declarations(JSContext *ctx, const char *text, size_t length,
                                       const char *file, int flags) {
    int type = flags & JS_EVAL_TYPE_MASK;
    if (length < GYRE_LARGE_TEXT || (type != JS_EVAL_TYPE_GLOBAL && type != JS_EVAL_TYPE_MODULE))
        return JS_UNDEFINED;
    bool is_wrapped = gyre_starts_with(text, GYRE_COMMONJS_PREFIX);
    if (gyre_count_declarations(text, length, is_wrapped ? 2 : 0) < MANY) return JS_UNDEFINED;
    gyre_outline outline = gyre_outline_of(text, length, is_wrapped);
    JSValue result = outline.statements.count <= PER_PART ? JS_UNDEFINED
                     : type == JS_EVAL_TYPE_MODULE || is_wrapped
                         ? compile_nested(ctx, text, length, &outline, file, flags)
                         : compile_in_parts(ctx, text, &outline, file, flags);
    GYRE_VECTOR_FREE(&gyre_malloc_or_exit, &outline.statements);
    if (!JS_IsObject(result) || flags & JS_EVAL_FLAG_COMPILE_ONLY || is_wrapped ||
        type == JS_EVAL_TYPE_MODULE)
        return result;
    return gyre_js_evaluate_script(ctx, result);
}
