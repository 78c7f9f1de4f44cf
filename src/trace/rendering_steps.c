/* Style, layout and paint.
 *
 * The loop runs a frame only if script has a part in it, and a trace must not add tasks. So a frame
 * that script cannot see is only recorded: between two tasks, at the first refresh after a change.
 * If a frame has been asked for, that refresh is the frame's, which paints after its callbacks.
 */
#include "trace/recorder.h"

enum { MOST_PAGE_BYTES = 16 << 20 };

static bool has_changed(const recorder *self) {
    return self->program->host->has_page && !self->cut && !self->program->hidden &&
           gyre_dom_version(gyre_world_realm(self->world)) != self->page.painted_version;
}

static void paint(recorder *self, gyre_time time) {
    JSContext *window = gyre_world_realm(self->world);
    self->page.painted_version = gyre_dom_version(window);
    self->page.next_refresh = 0;
    if (self->page.bytes > MOST_PAGE_BYTES) {
        gyre_recorder_note(self, "The page was painted so often that its preview stops early.");
        return;
    }
    gyre_text html = {&gyre_malloc_or_exit};
    gyre_dom_add_painted(&html, window);
    self->page.bytes += html.length;
    if (html.length || self->page.bytes) {
        lane *on = self->lanes.items[0];
        int32_t page = gyre_trace_intern(self->trace, gyre_text_string(&html), html.length);
        gyre_recorder_add_step_at(self, on, GYRE_TRACE_STYLE, GYRE_NONE, time);
        gyre_recorder_add_step_at(self, on, GYRE_TRACE_LAYOUT, GYRE_NONE, time);
        gyre_recorder_add_step_at(self, on, GYRE_TRACE_PAINT, page, time);
    }
    gyre_text_free(&html);
}

void gyre_recorder_paint_before(recorder *self, gyre_time time) {
    const lane *on = self->lanes.items[0];
    gyre_time refresh = GYRE_MAX(self->page.next_refresh, on->time);
    if (!self->page.next_refresh || refresh > time || on->task != GYRE_NONE ||
        self->page.frames_to_come || !has_changed(self))
        return;
    /* A page is not shown without the style sheets that it waits for. */
    if (gyre_dom_awaits_sheets(gyre_world_realm(self->world)))
        self->page.next_refresh = 0;
    else
        paint(self, refresh);
}

void gyre_recorder_paint_after(recorder *self, gyre_source source, gyre_time started) {
    if (!has_changed(self)) return;
    if (source == GYRE_SOURCE_RENDERING)
        paint(self, gyre_loop_now(self->lanes.items[0]->loop));
    else if (!self->page.next_refresh)
        self->page.next_refresh = started - started % GYRE_REFRESH + GYRE_REFRESH;
}

void gyre_recorder_observe_page(gyre_page_observer *observer, const gyre_page_event *event) {
    recorder *self = GYRE_CONTAINER(observer, recorder, page.observer);
    if (event->kind == GYRE_PAGE_SHEET_FETCHED)
        GYRE_PUSH(&gyre_malloc_or_exit, &self->trace->sheets,
                  gyre_trace_intern_string(self->trace, event->sheet));
    if (event->kind != GYRE_PAGE_LAID_OUT || !event->forced || !self->lane) return;
    int32_t site = gyre_recorder_look(self).site;
    gyre_recorder_add_step(self, self->lane, GYRE_TRACE_FORCED_LAYOUT, GYRE_NONE, site);
}
