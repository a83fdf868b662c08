#include "os/stack.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

enum {
    /* What Linux usually gives, and what the limits on nesting are tested with. */
    STACK_BYTES = 8 << 20,
    GUARD_BYTES = 1 << 20,
};

/* makecontext() passes no pointers. */
static struct {
    int (*function)(int count, char **arguments);
    int count;
    char **arguments;
} call;

/* What runs at the exit needs the room too. */
static void enter(void) {
    exit(call.function(call.count, call.arguments));
}

/* Libraries start threads, whose stacks follow the limit. */
static void enlarge_threads(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

int stack_call_with_room(int (*function)(int count, char **arguments), int count,
                         char **arguments) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= STACK_BYTES) {
        return function(count, arguments);
    }
    static ucontext_t context;
    char *block = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (block != MAP_FAILED && mprotect(block, GUARD_BYTES, PROT_NONE) == 0 &&
        getcontext(&context) == 0) {
        call.function = function;
        call.count = count;
        call.arguments = arguments;
        context.uc_stack = (stack_t){.ss_sp = block + GUARD_BYTES, .ss_size = STACK_BYTES};
        makecontext(&context, enter, 0);
        enlarge_threads();
        setcontext(&context);
    }
    fputs("tare: ulimit -s is below 8192, and there is no memory for a larger stack\n", stderr);
    return 2;
}
