#include "base/memory.h"

#include "base/number.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static char largest_input[PATH_MAX];
static size_t largest_size;

void memory_note_input(const char *path, size_t size) {
    if (size > largest_size) {
        snprintf(largest_input, sizeof largest_input, "%s", path);
        largest_size = size;
    }
}

static void explain(void) {
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    bool is_data = data.rlim_cur < space.rlim_cur;
    rlim_t limit = is_data ? data.rlim_cur : space.rlim_cur;
    fputs("tare: out of memory", stderr);
    if (limit == RLIM_INFINITY) {
        fputs(": the machine has no more to give", stderr);
    } else {
        fprintf(stderr, ": the limit is %s (ulimit -%c)", number_size(limit).text,
                is_data ? 'd' : 'v');
    }
    if (largest_size) {
        fputs("; the largest input is ", stderr);
        for (const char *at = largest_input; *at; at++) {
            fputc((unsigned char)*at < ' ' ? '?' : *at, stderr);
        }
        fprintf(stderr, ", with at least %s", number_size(largest_size).text);
    }
    fputc('\n', stderr);
}

void *memory_require(void *block) {
    if (!block) {
        explain();
        _exit(2);
    }
    return block;
}

void *memory_alloc(size_t count, size_t size) {
    return memory_require(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t size) {
    return memory_require(realloc(block, size ? size : 1));
}
