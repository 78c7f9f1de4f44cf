/* A frame loop: three frames, input that goes ahead of other tasks, and work for idle time. */
#include <gyre/loop.h>
#include <stdio.h>

typedef struct {
    gyre_loop *loop;
    int frames;
} animation;

static void say(void *text) {
    puts(text);
}
static const gyre_work_type message = {"message", say};

static void draw(void *data);
static const gyre_work_type frame = {"frame requested", draw};

static void draw(void *data) {
    animation *self = data;
    printf("frame %d\n", ++self->frames);
    gyre_loop_queue_microtask(self->loop, (gyre_work){&message, "  its microtask"});
    if (self->frames < 3)
        gyre_loop_request_frame(self->loop, (gyre_work){&frame, self}, NULL);
    else
        gyre_loop_request_idle(self->loop, (gyre_work){&message, "idle"}, NULL);
}

int main(void) {
    gyre_clock *clock;
    animation self = {0};
    if (gyre_real_clock_new(&clock) ||
        gyre_loop_new(&(gyre_loop_config){.clock = clock}, &self.loop))
        return 1;
    gyre_loop_post(self.loop, GYRE_SOURCE_NETWORKING, (gyre_work){&message, "response"}, NULL);
    gyre_loop_post(self.loop, GYRE_SOURCE_USER_INTERACTION, (gyre_work){&message, "click"}, NULL);
    gyre_loop_request_frame(self.loop, (gyre_work){&frame, &self}, NULL);
    gyre_step end = gyre_loop_run(self.loop);
    gyre_loop_free(self.loop);
    gyre_real_clock_free(clock);
    return end != GYRE_STEP_FINISHED;
}
