/* A known amount of work: `work HOW RELAX STEADY`. relax() takes RELAX thousand steps here, or in a
 * "thread", in a "fork", or before an "exec". steady() takes STEADY thousand before that. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long sum;

static void *relax(void *steps) {
    for (long left = 1000 * strtol(steps, NULL, 10); left--; sum++) {
    }
    return NULL;
}

static void steady(const char *steps) {
    for (long left = 1000 * strtol(steps, NULL, 10); left--; sum++) {
    }
}

int main(int count, char **words) {
    if (count != 4) {
        return 2;
    }
    steady(words[3]);
    if (strcmp(words[1], "thread") == 0) {
        pthread_t thread;
        return pthread_create(&thread, NULL, relax, words[2]) || pthread_join(thread, NULL);
    }
    if (strcmp(words[1], "fork") == 0 && fork() > 0) {
        return wait(NULL) < 0;
    }
    relax(words[2]);
    return strcmp(words[1], "exec") == 0 && execl(words[0], words[0], "here", "0", "0", NULL);
}
