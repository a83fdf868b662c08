#include "os/file.h"

#include "base/memory.h"
#include "base/number.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024,
    HURRIED_MILLISECONDS = 1000,
    LARGEST_KERNEL_FILE = 16 << 20,
};

bool file_read_start(const char *path, size_t limit, struct buffer *content, struct error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        return FAIL_ERRNO(err, "cannot read %s", path);
    }
    ssize_t count = 1;
    while (limit > 0 && count > 0) {
        size_t wanted = limit < READ_SIZE ? limit : READ_SIZE;
        count = read(fd, buffer_reserve(content, wanted), wanted);
        content->length += count > 0 ? (size_t)count : 0;
        limit -= count > 0 ? (size_t)count : 0;
        memory_note_input(path, content->length);
    }
    bool ok = count >= 0 || FAIL_ERRNO(err, "cannot read %s", path);
    close(fd);
    return ok;
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err) {
    struct stat status;
    bool too_large = stat(path, &status) == 0 && (uint64_t)status.st_size > limit;
    if (!too_large && !file_read_start(path, limit + 1, content, err)) {
        return false;
    }
    return (!too_large && content->length <= limit) ||
           FAIL(err, "%s: the file is larger than the limit of %s", path, number_size(limit).text);
}

const char *file_read_or_empty(struct arena *arena, const char *path) {
    struct buffer text = {0};
    file_read_start(path, LARGEST_KERNEL_FILE, &text, ERROR_IGNORED);
    return buffer_finish(&text, arena);
}

bool file_write_all(int fd, struct slice bytes) {
    for (bool would_block = false; bytes.length;) {
        /* A pipe that is said to be writable takes PIPE_BUF bytes without blocking. */
        bool hurried = interrupt_signal() != 0;
        struct pollfd writable = {.fd = fd, .events = POLLOUT};
        if ((hurried || would_block) &&
            poll(&writable, 1, hurried ? HURRIED_MILLISECONDS : -1) == 0) {
            errno = ETIME;
            return false;
        }
        ssize_t count =
            write(fd, bytes.data, hurried && bytes.length > PIPE_BUF ? PIPE_BUF : bytes.length);
        would_block = count < 0 && errno == EAGAIN;
        if (count < 0 && !would_block && errno != EINTR) {
            return false;
        }
        bytes = slice_from(bytes, count > 0 ? (size_t)count : 0);
    }
    return true;
}

bool file_lacks_room(int code) {
    return code == ENOSPC || code == EDQUOT || code == EFBIG;
}

bool file_write(const char *path, struct slice bytes, struct error *err) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written = fd >= 0 && file_write_all(fd, bytes);
    bool closed = fd >= 0 && close(fd) == 0;
    return (written && closed) || FAIL_ERRNO(err, "cannot write %s", path);
}

bool file_make_folders(const char *path, struct error *err) {
    struct buffer partial = {0};
    bool ok = true;
    for (const char *end = path; ok && *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        partial.length = 0;
        buffer_append(&partial, path, (size_t)(end - path));
        if (mkdir(buffer_string(&partial), 0777) != 0) {
            int code = errno;
            error_set_errno(err, "cannot create the folder %s", partial.data);
            ok = path_is_folder(partial.data);
            errno = code;
        }
    }
    buffer_destroy(&partial);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool file_remove_tree(const char *path, struct error *err) {
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           FAIL_ERRNO(err, "cannot remove %s", path);
}

const char *file_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && path_is_folder(folder) ? folder : "/tmp";
}

const char *file_make_scratch(struct arena *arena, struct error *err) {
    const char *parent = path_absolute(arena, file_temporary_folder());
    const char *folder = mkdtemp(arena_format(arena, "%s/tare-XXXXXX", parent));
    if (!folder) {
        error_set_errno(err, "cannot create a folder in %s", parent);
    }
    return folder;
}

static bool copy_bytes(int in, int out) {
    char bytes[64 * 1024];
    for (;;) {
        ssize_t count = read(in, bytes, sizeof bytes);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return count == 0;
        }
        if (count > 0 && !file_write_all(out, (struct slice){bytes, (size_t)count})) {
            return false;
        }
    }
}

bool file_copy(const char *from, const char *to, struct error *err) {
    if (path_exists(from) && !path_is_file(from)) {
        return FAIL(err, "%s is not a regular file", from);
    }
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0) {
        return FAIL_ERRNO(err, "cannot read %s", from);
    }
    int out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok =
        (out >= 0 && copy_bytes(in, out)) || FAIL_ERRNO(err, "cannot copy %s to %s", from, to);
    close(in);
    return (out < 0 || close(out) == 0 || FAIL_ERRNO(err, "cannot write %s", to)) && ok;
}
