/* Posts from several threads while the loop sleeps and wakes. Built with ThreadSanitizer. */
#include <gyre/driver.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 4, POSTS = 5000, ROUNDS = 5 };

static gyre_driver *driver;
static gyre_queue *queue;
static int numbers[THREADS * POSTS], next[THREADS], ran, out_of_order;

static void receive(void *data) {
    int number = *(int *)data;
    out_of_order += number % POSTS != next[number / POSTS]++ % POSTS;
    ran++;
}

static void *send_all(void *first) {
    static const gyre_work_type type = {"number", receive};
    for (int *number = first; number < (int *)first + POSTS; number++) {
        *number = (int)(number - numbers);
        gyre_driver_post(driver, queue, (gyre_work){&type, number});
        if (*number % 1000 == 0) usleep(500);
    }
    gyre_driver_hold(driver, -1);
    return NULL;
}

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        gyre_loop *loop;
        if (gyre_loop_new(&(gyre_loop_config){0}, &loop) || gyre_driver_new(loop, NULL, &driver))
            return 1;
        queue = gyre_loop_queue(loop, GYRE_SOURCE_PORT);
        pthread_t threads[THREADS];
        gyre_driver_hold(driver, THREADS);
        for (int i = 0; i < THREADS; i++)
            if (pthread_create(&threads[i], NULL, send_all, numbers + i * POSTS)) return 1;
        if (gyre_driver_run(driver) != GYRE_STEP_FINISHED) return 1;
        gyre_driver_free(driver); /* Before the threads have ended, as the last hold allows. */
        gyre_loop_free(loop);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    }
    printf("%d ran, %d out of order\n", ran, out_of_order);
    return 0;
}
