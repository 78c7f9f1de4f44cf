#include "view/assets.h"
#include "view/picture.h"

#include <string.h>

/* Nothing is fetched, except from the playground's own server. */
static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>gyre</title>\n<link rel=\"icon\" href=\"data:,\">\n";

/* In JSON a "<" can only be in a string, so no text of the program's can end the element. */
static void add_data(gyre_text *out, const char *id, const char *json) {
    gyre_text_format(out, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        gyre_text_add(out, json, (size_t)(bracket - json));
        gyre_text_add_string(out, "\\u003c");
    }
    gyre_text_add_string(out, json);
    gyre_text_add_string(out, "</script>\n");
}

void gyre_page_write(gyre_text *out, const gyre_text *json, bool with_editor) {
    gyre_text_format(out, "%s<style>%s</style>\n<body>\n<div id=\"app\"></div>\n", head,
                     gyre_viewer_style);
    gyre_text_add_string(out, "<noscript>The picture needs JavaScript.</noscript>\n");
    add_data(out, "content", gyre_content);
    add_data(out, "start", json->bytes);
    if (with_editor) gyre_text_format(out, "<script>%s</script>\n", gyre_editor_script);
    gyre_text_format(out, "<script>%s</script>\n", gyre_viewer_script);
}
