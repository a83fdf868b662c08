#include "os/jobserver.h"

#include "base/list.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/** "fifo:PATH" or "READ,WRITE"; NULL if there is none. What follows "--" are variables. */
static const char *find_address(struct arena *arena) {
    string_list words = strings_split(arena, getenv("MAKEFLAGS"), " ");
    const char *address = NULL;
    for (size_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++) {
        if (text_starts_with_any(words.items[i],
                                 STRINGS("--jobserver-auth=", "--jobserver-fds="))) {
            address = text_after(words.items[i], "=");
        }
    }
    return address;
}

/* An inherited pipe is opened anew, since O_NONBLOCK on make's descriptor would be make's too. */
static const char *find_pipe(struct arena *arena, const char *address) {
    if (text_starts_with(address, "fifo:")) {
        return text_after(address, ":");
    }
    char *comma = NULL;
    long fd = strtol(address, &comma, 10);
    return fd > STDERR_FILENO && *comma == ',' ? arena_format(arena, "/dev/fd/%ld", fd) : NULL;
}

bool jobserver_connect(struct jobserver *server) {
    struct arena arena = {0};
    const char *address = find_address(&arena);
    const char *path = address ? find_pipe(&arena, address) : NULL;
    struct stat status;
    bool is_pipe = path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    *server = (struct jobserver){.fd = is_pipe ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1};
    arena_destroy(&arena);
    return server->fd >= 0;
}

bool jobserver_hold(struct jobserver *server, size_t count) {
    struct buffer *tokens = &server->tokens;
    while (tokens->length > count && write(server->fd, tokens->data + tokens->length - 1, 1) == 1) {
        tokens->length--;
    }
    while (tokens->length < count && read(server->fd, buffer_reserve(tokens, 1), 1) == 1) {
        tokens->length++;
    }
    return tokens->length >= count;
}

void jobserver_close(struct jobserver *server) {
    if (server->fd >= 0) {
        jobserver_hold(server, 0);
        close(server->fd);
    }
    buffer_destroy(&server->tokens);
}
