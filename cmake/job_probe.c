/* Exits 0 only if each kind of promise job reaches a JS_EnqueueJob defined outside the engine. */
#include <quickjs.h>
#include <sys/time.h>

static int jobs;

int JS_EnqueueJob(JSContext *ctx, JSJobFunc *job, int argc, JSValueConst *argv) {
    jobs++;
    return 0;
}

int gyre_js_gettimeofday(struct timeval *time, void *zone);
int gyre_js_gettimeofday(struct timeval *time, void *zone) {
    *time = (struct timeval){0};
    return 0;
}

int main(void) {
    static const char *const one_job_each[] = {
        "Promise.resolve().then(() => {})",
        "{ let settle; new Promise((ok) => (settle = ok)).then(() => {}); settle(); }",
        "Promise.resolve({ then() {} })",
        "(async () => { await 0; })()",
        "(async function* () { yield 0; })().next()",
        "import('x')",
    };
    JSRuntime *runtime = JS_NewRuntime();
    JSContext *ctx = JS_NewContext(runtime);
    for (size_t i = 0; i < sizeof one_job_each / sizeof *one_job_each; i++) {
        jobs = 0;
        JS_Eval(ctx, one_job_each[i], strlen(one_job_each[i]), "probe", JS_EVAL_TYPE_GLOBAL);
        if (jobs != 1 || JS_IsJobPending(runtime)) return 1;
    }
    return 0;
}
