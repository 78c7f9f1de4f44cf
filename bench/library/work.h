/* The same work for each library. `PROGRAM WORK COUNT` prints the processor time that it took for
 * each timer or task, in nanoseconds, and the growth of the process for each, in bytes. */
#ifndef GYRE_BENCH_WORK_H
#define GYRE_BENCH_WORK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { IN_FLIGHT = 100 };
static long count, ran;

static void open_loop(const char *work);
static void run_loop(void);
#ifdef TIMERS

static void make_room(int keeps_handles); /* For `count` timers. */
static void start_timer(long index, int ms);
static void restart_timer(long index);
static void cancel_timer(long index);
#endif
#if defined TIMERS && defined TASKS
static bool has_timer;
#endif
#ifdef TASKS
/* Posts IN_FLIGHT tasks, each of which posts another while `has_successor` says so. */
static void start_chains(void);
static void expect_thread(void);
static void post_from_thread(void);

static int has_successor(void) {
#ifdef TIMERS
    if (ran + 1 == count && has_timer) cancel_timer(0);
#endif

    return ++ran + IN_FLIGHT <= count;
}

static void *produce(void *unused) {
    for (long i = 0; i < count; i++) post_from_thread();
    return NULL;
}
#endif

static double processor_ns(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

static double resident_bytes(void) {
    char line[128] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file)) abort();
    fclose(file);
    strtol(line, &rest, 10);
    return strtod(rest, NULL) * getpagesize();
}

#ifdef TIMERS
static int scatter(long index, int range) {
    uint64_t bits = (uint64_t)index * 0x9e3779b97f4a7c15U;
    return (int)(((bits ^ bits >> 31) * 0xd6e8feb86659fd93U >> 33) % (unsigned)range);
}

/* Each index once, in no helpful order, for a count that is a power of ten. */
static long shuffled(long index) {
    return index * 611953 % count;
}
#endif

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const char *work = argv[1];
    count = strtol(argv[2], NULL, 10);
    open_loop(work);
    double empty = resident_bytes(), full = empty, start = processor_ns();
#ifdef TIMERS
    if (!strcmp(work, "fire")) {
        make_room(0);
        for (long i = 0; i < count; i++) start_timer(i, scatter(i, 250));
        full = resident_bytes();
        run_loop();
    } else if (strstr(work, "restart") || !strcmp(work, "cancel")) {
        make_room(1);
        for (long i = 0; i < count; i++) start_timer(i, 1000 * (1 + scatter(i, 60)));
        void (*change)(long) = work[0] == 'r' ? restart_timer : cancel_timer;
        start = processor_ns();
        for (; ran < count; ran++) change(shuffled(ran));
    } else if (!strcmp(work, "distinct")) {
        make_room(1);
        for (long i = 0; i < count; i++) start_timer(i, 1000 + (int)shuffled(i));
        full = resident_bytes();
        for (; ran < count; ran++) cancel_timer(ran);
    }
#endif
#ifdef TASKS
    if (strstr(work, "post")) {
#ifdef TIMERS
        make_room(1);
        if ((has_timer = strstr(work, "timer"))) start_timer(0, 60000);
#endif
        start_chains();
        run_loop();
    } else if (!strcmp(work, "threads")) {
        pthread_t producer;
        expect_thread();
        if (pthread_create(&producer, NULL, produce, NULL)) return 2;
        run_loop();
        pthread_join(producer, NULL);
    }
#endif
    printf("%f %f\n", (processor_ns() - start) / (double)count, (full - empty) / (double)count);
    return ran == count ? 0 : 2;
}

#endif
