#include "web/idl/missing.h"

#include "base/map.h"
#include "web/idl/window_config.h"

#include <string.h>

typedef struct {
    const char *names; /* Each has a space on both sides. */
    const char *instead;
    bool read_only; /* In a browser, assigning to it would not simply replace it. */
} name_group;

#define STAND_IN "define a stand-in"
#define NO_NETWORK "define a stand-in that answers from a timer or a promise"

static const name_group missing_globals[] = {
    {" customElements ShadowRoot ElementInternals ",
     "there are no custom elements or shadow trees; use plain elements"},
    {" CSS CSSStyleSheet DOMMatrix DOMPoint FontFace Animation KeyframeEffect "
     "IntersectionObserver ",
     "there is no CSS engine; define a stand-in"},
    {" CDATASection XMLSerializer XPathResult ", "there is no XML support"},
    {" Selection getSelection StaticRange ", "there is no selection; use a Range"},
    {" BeforeUnloadEvent ClipboardEvent CloseEvent DragEvent TouchEvent ",
     "use Event or CustomEvent"},
    {" screenLeft screenTop screenX screenY visualViewport blur focus moveBy moveTo resizeBy "
     "resizeTo ",
     "there is no screen; use fixed values"},
    {" WebSocket WebTransport EventSource RTCPeerConnection ", NO_NETWORK},
    {" indexedDB ", "keep the data in a Map", true},
    {" IDBDatabase IDBFactory IDBKeyRange IDBRequest IDBTransaction caches cookieStore ",
     "keep the data in a Map"},
    {" SharedWorker ServiceWorker ServiceWorkerContainer ", "use a dedicated Worker"},
    {" print Notification ", "use console.log"},
    {" open close stop status ", "there is one window, and it stays open"},
    {" FileList FileReader FileReaderSync ", "use a Blob's text() or arrayBuffer()"},
    {" ReadableStream WritableStream TransformStream ByteLengthQueuingStrategy "
     "CountQueuingStrategy CompressionStream DecompressionStream TextDecoderStream "
     "TextEncoderStream Observable ",
     "use an async generator, or load a polyfill first"},
    {" PerformanceObserver ReportingObserver ", "read performance.getEntriesByType instead"},
    {" Audio AudioContext OfflineAudioContext MediaRecorder MediaSource MediaStream ImageBitmap "
     "ImageData OffscreenCanvas Path2D CanvasRenderingContext2D WebGLRenderingContext "
     "WebGL2RenderingContext createImageBitmap speechSynthesis ",
     "there is no sound or drawing; define a stand-in"},
    {" Intl ", "format the value by hand, or load a polyfill first"},
    {" WebAssembly ", "use a JavaScript build of the module"},
    {" Temporal URLPattern DisposableStack AsyncDisposableStack SuppressedError ",
     "load a polyfill first"},
    {" webkitRequestAnimationFrame webkitCancelAnimationFrame webkitURL ",
     "use the name without the prefix"},
    {" AbstractRange AnalyserNode AnimationEffect CanvasGradient CanvasPattern CloseWatcher "
     "CommandEvent CustomElementRegistry DOMMatrixReadOnly DOMPointReadOnly DOMQuad "
     "DOMRectList DOMStringList DataTransfer DataTransferItem DataTransferItemList "
     "DocumentTimeline FontFaceSet FormDataEvent GainNode HTMLAreaElement "
     "HTMLFormControlsCollection HTMLFrameElement HTMLOptionsCollection Highlight "
     "IntersectionObserverEntry LayoutShift NavigateEvent OscillatorNode PermissionStatus "
     "Permissions PushManager ReadableByteStreamController ResizeObserverSize "
     "Sanitizer ScreenOrientation ScrollTimeline SecurityPolicyViolationEvent "
     "StyleSheet StyleSheetList TextEvent TextMetrics TextTrack TimeRanges Touch TouchList "
     "TransformStreamDefaultController UserActivation VTTCue ValidityState VideoFrame "
     "ViewTimeline ViewTransition VisualViewport WebKitCSSMatrix WebKitMutationObserver "
     "WebSocketStream XSLTProcessor navigation ",
     STAND_IN},
};

/* Whole families of interfaces, by how their names start. */
static const name_group *find_family(const char *name) {
    static const name_group family = {NULL, STAND_IN};
    static const char *const starts[] = {"WebGL",
                                         "SVG",
                                         "RTC",
                                         "IDB",
                                         "XPath",
                                         "webkitSpeech",
                                         "ReadableStream",
                                         "WritableStream",
                                         "MediaStream",
                                         "AudioBuffer",
                                         "AudioWorklet",
                                         "SpeechRecognition",
                                         "SpeechSynthesis",
                                         "CSSStyle",
                                         "CSSRule",
                                         "PerformanceObserver"};
    for (size_t i = 0; i < GYRE_COUNT(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0) return &family;
    return NULL;
}

/* Events that a browser may fire at a window. */
static const name_group unfired_events[] = {
    {" pagereveal ", "listen for pageshow"},
};

static const name_group node_globals[] = {
    {" process ", "this is Node's, so pass --host node; or use queueMicrotask, the nearest thing "
                  "to process.nextTick"},
    {" setImmediate clearImmediate ",
     "this is Node's, so pass --host node; or use setTimeout or a MessageChannel"},
    {" require module exports ", "this is CommonJS, so pass --host node; or use import and export"},
    {" __dirname __filename ", "this is CommonJS; use import.meta.url in a module"},
    {" Buffer ",
     "this is Node's, so pass --host node; or use Uint8Array, TextEncoder and TextDecoder"},
    {" global ", "this is Node's, so pass --host node; or use globalThis"},
};

enum { LONGEST_NAME = 40 };

bool gyre_web_is_listed(const char *names, const char *name, size_t length) {
    if (length > LONGEST_NAME || memchr(name, ' ', length) || memchr(name, '\0', length))
        return false;
    char padded[LONGEST_NAME + 3] = " ";
    memcpy(padded + 1, name, length);
    padded[length + 1] = ' ';
    return strstr(names, padded);
}

static const name_group *find_group(const name_group *groups, size_t count, const char *name,
                                    size_t length) {
    for (size_t i = 0; i < count; i++)
        if (gyre_web_is_listed(groups[i].names, name, length)) return &groups[i];
    return NULL;
}

#define FIND_GROUP(groups, name, length) find_group(groups, GYRE_COUNT(groups), name, length)

const char *gyre_web_advice_for(const char *name) {
    const name_group *group = FIND_GROUP(node_globals, name, strlen(name));
    return group ? group->instead : NULL;
}

/* Notes */

#define SAMPLED "an API that gyre does not provide"

void gyre_web_note_missing(JSContext *ctx, const char *what, const char *instead) {
    gyre_js_sample(ctx, SAMPLED);
    gyre_js_note_once(ctx, "%s is not provided by gyre: %s", what, instead);
}

void gyre_web_note_lacking(JSContext *ctx, const char *owner, const char *member) {
    char what[2 * LONGEST_NAME];
    (void)snprintf(what, sizeof what, "%s.%s", owner, member);
    gyre_web_note_missing(ctx, what, "do without it, or " STAND_IN);
}

/* Events */

static bool has_handler_attribute(JSContext *ctx, const char *type) {
    char name[LONGEST_NAME + 3];
    (void)snprintf(name, sizeof name, "on%s", type);
    JSAtom atom = JS_NewAtom(ctx, name);
    JSPropertyDescriptor found;
    int status = JS_GetOwnProperty(ctx, &found, gyre_js_global(ctx), atom);
    JS_FreeAtom(ctx, atom);
    if (status <= 0) return false;
    JS_FreeValue(ctx, found.value);
    JS_FreeValue(ctx, found.getter);
    JS_FreeValue(ctx, found.setter);
    return found.flags & JS_PROP_GETSET;
}

static void look_up_event(JSContext *ctx, const char *type, size_t length) {
    const name_group *group = FIND_GROUP(unfired_events, type, length);
    if (!group || has_handler_attribute(ctx, type)) return;
    gyre_js_sample(ctx, SAMPLED);
    gyre_js_note_once(ctx, "the %s event is not provided by gyre: %s", type, group->instead);
}

void gyre_web_note_if_unfired(JSContext *ctx, gyre_name type) {
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, type.string);
    look_up_event(ctx, text, length);
    JS_FreeCString(ctx, text);
}

/* The watcher. Its only properties are a page's named ones. */

/* The names above that a browser's worker has too. A worker's script may well test for others. */
static const name_group in_workers_too[] = {
    {" WebSocket WebTransport EventSource indexedDB IDBDatabase IDBFactory IDBKeyRange IDBRequest "
     "IDBTransaction FileList FileReader FileReaderSync ReadableStream WritableStream "
     "TransformStream CompressionStream DecompressionStream TextDecoderStream TextEncoderStream "
     "PerformanceObserver ImageBitmap ImageData OffscreenCanvas createImageBitmap Intl WebAssembly "
     "Temporal URLPattern DisposableStack AsyncDisposableStack SuppressedError "}};
static const gyre_js_state_type is_worker = {sizeof(bool)};

static void look_up(JSContext *ctx, JSAtom atom, bool assigning) {
    JSValue key = JS_AtomToValue(ctx, atom);
    size_t length;
    const char *name = JS_IsString(key) ? JS_ToCStringLen(ctx, &length, key) : NULL;
    JS_FreeValue(ctx, key);
    if (!name) return;
    const name_group *group = FIND_GROUP(missing_globals, name, length);
    if (!group) group = find_family(name);
    bool in_worker = *(bool *)gyre_js_state(ctx, &is_worker);
    if (in_worker && !FIND_GROUP(in_workers_too, name, length)) group = NULL;
    /* A program that brings its own `WebSocket` acts here as it does in a browser. */
    if (group && (!assigning || group->read_only)) gyre_web_note_missing(ctx, name, group->instead);
    if (!in_worker && !strncmp(name, "on", 2)) look_up_event(ctx, name + 2, length - 2);
    JS_FreeCString(ctx, name);
}

static int watch_get(JSContext *ctx, JSPropertyDescriptor *out, JSValueConst self, JSAtom atom) {
    JSContext *own = JS_GetOpaque(self, JS_GetClassID(self));
    JSValue key = JS_AtomToValue(ctx, atom), found = JS_UNDEFINED;
    if (JS_IsString(key) && gyre_js_as(own, gyre_js_global(own), &gyre_idl_Window)) {
        const char *name = gyre_js_to_c_string(ctx, NULL, key);
        found = gyre_web_window_config(own)->page->find_named(own, name);
        JS_FreeCString(ctx, name);
    }
    JS_FreeValue(ctx, key);
    if (JS_IsUndefined(found)) {
        look_up(ctx, atom, false);
        return false;
    }
    if (out)
        *out = (JSPropertyDescriptor){JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE, found, JS_UNDEFINED,
                                      JS_UNDEFINED};
    else
        JS_FreeValue(ctx, found);
    return true;
}

static int watch_set(JSContext *ctx, JSValueConst self, JSAtom atom, JSValueConst value,
                     JSValueConst receiver, int flags) {
    look_up(ctx, atom, true);
    return gyre_js_set_above(ctx, self, atom, value, receiver, flags);
}

void gyre_web_install_missing(JSContext *ctx, JSValueConst prototype) {
    static JSClassExoticMethods methods = {.get_own_property = watch_get,
                                           .set_property = watch_set};
    static const JSClassDef class = {"WindowProperties", .exotic = &methods};
    static JSClassID id; /* The same in every runtime, and set once. */
    JS_NewClassID(&id);
    if (!JS_IsRegisteredClass(JS_GetRuntime(ctx), id)) JS_NewClass(JS_GetRuntime(ctx), id, &class);
    JSValue next = JS_GetPrototype(ctx, prototype);
    JSValue watcher = JS_NewObjectProtoClass(ctx, next, id);
    JS_SetOpaque(watcher, ctx);
    JS_SetPrototype(ctx, prototype, watcher);
    JS_FreeValue(ctx, watcher);
    JS_FreeValue(ctx, next);
}

void gyre_web_install_missing_in_worker(JSContext *ctx, JSValueConst prototype) {
    *(bool *)gyre_js_state(ctx, &is_worker) = true;
    gyre_web_install_missing(ctx, prototype);
}
