/* A script host with a native async function, which does its work on another thread. */
#include <gyre/script.h>
#include <pthread.h>
#include <stdio.h>

static void *count_primes(void *data) {
    gyre_call *call = data;
    int below = (int)gyre_call_number(call, 0), primes = 0;
    for (int number = 2; number < below; number++) {
        int factor = 2;
        while (factor * factor <= number && number % factor) factor++;
        primes += factor * factor > number;
    }
    char json[16];
    snprintf(json, sizeof json, "%d", primes);
    gyre_call_return(call, json);
    return NULL;
}

static void start_counting(gyre_call *call, void *data) {
    double below = gyre_call_number(call, 0);
    pthread_t thread;
    if (!(below >= 0 && below <= 1e9))
        gyre_call_throw(call, "countPrimes takes a number up to 1e9");
    else if (pthread_create(&thread, NULL, count_primes, call))
        gyre_call_throw(call, "no thread could be started");
    else
        pthread_detach(thread);
}

int main(void) {
    static const char program[] = "countPrimes(10000).then((n) => console.log(n, 'primes'));"
                                  "queueMicrotask(() => console.log('counting'));";
    gyre_script *script = NULL;
    gyre_status status = gyre_script_new(&(gyre_script_config){0}, &script);
    if (!status)
        status = gyre_script_define_async(script, "countPrimes", GYRE_SOURCE_NETWORKING,
                                          start_counting, NULL);
    if (!status) status = gyre_script_evaluate(script, program, "primes.js", NULL);
    if (!status) status = gyre_script_run(script);
    if (status) {
        /* A thread may still hold a call, so the host is left to the end of the process. */
        fprintf(stderr, "%s\n%s\n", gyre_status_text(status),
                script ? gyre_script_error(script) : "");
        return 1;
    }
    gyre_script_free(script);
    return 0;
}
