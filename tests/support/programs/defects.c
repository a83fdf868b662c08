/* Has the defect that its argument names, and then prints "ok". */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile int counter;
static char *volatile block;

static void *count(void *unused) {
    counter++;
    return unused;
}

static void race(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, count, NULL);
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    counter++;
    pthread_join(thread, NULL);
}

static void lose_memory(void) {
    for (int i = 0; i < 8; i++) {
        block = malloc(1000000);
    }
    block = NULL;
}

static void burn_time(void) {
    while (clock() < CLOCKS_PER_SEC / 10) {
        for (int i = 0; i < 1000000; i++) {
            counter++;
        }
    }
}

int main(int argc, char **argv) {
    const char *defect = argc > 1 ? argv[1] : "";
    block = malloc(4);
    if (strcmp(defect, "overflow") == 0) {
        block[argc + 2] = 1;
    } else if (strcmp(defect, "uninitialised") == 0 && block[0]) {
        counter++;
    }
    free(block);
    if (strcmp(defect, "leak") == 0) {
        lose_memory();
    } else if (strcmp(defect, "undefined") == 0) {
        counter = INT_MAX;
        counter += argc;
    } else if (strcmp(defect, "race") == 0) {
        race();
    } else if (strcmp(defect, "slow") == 0) {
        burn_time();
    }
    puts("ok");
    return 0;
}
