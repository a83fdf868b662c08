/* Plays a CUDA program and its driver against the stand-in for CUPTI. Each argument is one act. */
#include "cupti_stand_in.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void own_callback(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                         const void *call) {
    (void)data, (void)domain, (void)id, (void)call;
}

static void own_request(uint8_t **buffer, size_t *size, size_t *records) {
    *buffer = malloc(*size = 1 << 16);
    *records = 0;
}

static void own_complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                         size_t filled) {
    (void)context, (void)stream, (void)size, (void)filled;
    free(buffer);
}

/* What cuInit() does. */
static void initialise(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*inject)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (!inject || !inject()) {
        exit(9);
    }
}

static void launch(const char *name, uint64_t nanoseconds) {
    stand_in_call("cuLaunchKernel");
    stand_in_kernel(name, nanoseconds, false);
}

static void work(void) {
    for (int i = 0; i < 10000; i++) {
        launch("_Z5relaxPfi", 1001);
    }
    launch("f", 7);
    stand_in_fill(20);
    stand_in_copy(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 300);
    stand_in_copy(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, 4000);
    stand_in_copy(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 55);
}

static void run_graph(void) {
    stand_in_call("cuStreamBeginCapture_v2");
    stand_in_call("cuLaunchKernel");
    stand_in_call("cuLaunchKernel");
    stand_in_call("cuStreamEndCapture");
    stand_in_call("cuGraphLaunch");
    stand_in_kernel("node", 500, true);
    stand_in_kernel("node", 500, true);
}

static void act(const char *word) {
    if (strcmp(word, "init") == 0) {
        initialise();
    } else if (strcmp(word, "work") == 0) {
        work();
    } else if (strcmp(word, "graph") == 0) {
        run_graph();
    } else if (strcmp(word, "unfinished") == 0) {
        launch("slow", 0);
    } else if (strcmp(word, "lose") == 0) {
        stand_in_lose(3);
    } else if (strcmp(word, "subscribe") == 0) {
        cuptiSubscribe(&(CUpti_SubscriberHandle){NULL}, own_callback, NULL);
    } else if (strcmp(word, "register") == 0) {
        cuptiActivityRegisterCallbacks(own_request, own_complete);
    } else if (strcmp(word, "fork") == 0) {
        if (fork() == 0) {
            exit(0);
        }
        wait(NULL);
    } else if (strcmp(word, "_exit") == 0) {
        _exit(0);
    } else {
        stand_in_call(word);
    }
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        act(arguments[i]);
    }
    return 0;
}
