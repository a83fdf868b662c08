/* Holds memory in two children: `hold HOW MILLISECONDS`. Each block is 100 MB.
 *
 *   together  each child fills a block, and both keep theirs for that long
 *   mapped    the same, with blocks of shared memory
 *   turns     the same, but one child after the other
 *   shared    the parent fills one block, which the children inherit
 *   copied    the same, and each child then overwrites it */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIZE = 100000000
};

static char *fill(char *block, int flags) {
    block = block ? block : mmap(NULL, SIZE, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    return memset(block, 1, SIZE);
}

static void child(const char *how, char *inherited, const int ready[2], long milliseconds) {
    char byte = 0;
    if (strcmp(how, "shared") != 0) {
        fill(inherited, strcmp(how, "mapped") == 0 ? MAP_SHARED : MAP_PRIVATE);
    }
    close(ready[1]);
    bool all_are_ready = strcmp(how, "turns") == 0 || read(ready[0], &byte, 1) == 0;
    usleep((useconds_t)(1000 * milliseconds));
    _exit(!all_are_ready);
}

int main(int argc, char **argv) {
    int ready[2];
    if (argc != 3 || pipe(ready) != 0) {
        return 2;
    }
    const char *how = argv[1];
    bool inherits = strcmp(how, "shared") == 0 || strcmp(how, "copied") == 0;
    char *block = inherits ? fill(NULL, MAP_PRIVATE) : NULL;
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            child(how, block, ready, strtol(argv[2], NULL, 10));
        }
        if (strcmp(how, "turns") == 0) {
            wait(NULL);
        }
    }
    close(ready[1]);
    while (wait(NULL) > 0) {
    }
    return 0;
}
