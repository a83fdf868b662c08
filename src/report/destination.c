#include "report/destination.h"

#include "os/file.h"
#include "os/host.h"
#include "os/path_lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40
};

static bool fail(const struct destination *destination, struct error *err) {
    return FAIL_ERRNO(err, "cannot write the report %s",
                      strcmp(destination->name, "-") == 0 ? "to standard output"
                                                          : destination->name);
}

static bool is_open_as(const struct stat *status, int fd) {
    struct stat open;
    return !S_ISCHR(status->st_mode) && fstat(fd, &open) == 0 && open.st_dev == status->st_dev &&
           open.st_ino == status->st_ino;
}

/* A write of no bytes already fails on a device that is always full. */
static bool check_stream(const struct destination *destination, struct error *err) {
    struct stat status;
    return (fstat(destination->fd, &status) == 0 &&
            (!S_ISCHR(status.st_mode) || write(destination->fd, "", 0) == 0)) ||
           fail(destination, err);
}

static bool prepare_stream(struct destination *destination, const struct stat *status,
                           struct error *err) {
    destination->fd =
        open(destination->name, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    /* A pipe that has no reader yet is opened when there is something to write. */
    if (destination->fd < 0 && errno == ENXIO && S_ISFIFO(status->st_mode)) {
        return true;
    }
    return destination->fd >= 0 ? check_stream(destination, err) : fail(destination, err);
}

static const char *follow_links(struct arena *arena, const char *path) {
    char next[PATH_MAX];
    ssize_t length = 0;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, next, sizeof next)) > 0; i++) {
        path = path_join(arena, path_folder(arena, path), arena_copy(arena, next, (size_t)length));
    }
    return path;
}

/** `status` is NULL if the file does not exist. */
static bool prepare_file(struct destination *destination, struct arena *arena,
                         const struct stat *status, struct error *err) {
    destination->target = path_absolute(arena, follow_links(arena, destination->name));
    const char *folder = path_folder(arena, destination->target);
    if (status && access(destination->target, W_OK) != 0) {
        return fail(destination, err);
    }
    /* A file that has other names, is mounted by itself, or lies in a closed folder stays put. */
    struct stat parent;
    if (status && (status->st_nlink > 1 || access(folder, W_OK) != 0 ||
                   (stat(folder, &parent) == 0 && parent.st_dev != status->st_dev))) {
        return true;
    }
    static unsigned drafts;
    destination->draft = arena_format(arena, "%s/.tare-report-%d-%u", folder, getpid(), ++drafts);
    bool ok = destination_write(destination, slice_of("?"), err);
    destination_close(destination);
    return ok;
}

bool destination_prepare(struct destination *destination, struct arena *arena, const char *name,
                         struct error *err) {
    *destination = (struct destination){.name = name, .fd = -1};
    struct stat status;
    bool is_dash = strcmp(name, "-") == 0;
    bool exists = !is_dash && stat(name, &status) == 0;
    if (!is_dash && !exists && (errno != ENOENT || name[strlen(name) - 1] == '/')) {
        return fail(destination, err);
    }
    destination->is_standard_output = is_dash || (exists && is_open_as(&status, STDOUT_FILENO));
    if (destination->is_standard_output || (exists && is_open_as(&status, STDERR_FILENO))) {
        destination->fd = fcntl(destination->is_standard_output ? STDOUT_FILENO : STDERR_FILENO,
                                F_DUPFD_CLOEXEC, 0);
        return check_stream(destination, err);
    }
    if (exists && (!S_ISREG(status.st_mode) || host_names_descriptor(name))) {
        return prepare_stream(destination, &status, err);
    }
    return prepare_file(destination, arena, exists ? &status : NULL, err);
}

static bool open_now(struct destination *destination) {
    const char *path = destination->draft ? destination->draft : destination->name;
    int flags = destination->draft    ? O_CREAT | O_TRUNC | O_NOFOLLOW
                : destination->target ? O_TRUNC
                                      : 0;
    destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666);
    struct stat old;
    if (destination->fd >= 0 && destination->draft && stat(destination->target, &old) == 0) {
        fchmod(destination->fd, old.st_mode & 0777);
    }
    return destination->fd >= 0;
}

bool destination_write(struct destination *destination, struct slice bytes, struct error *err) {
    return ((destination->fd >= 0 || open_now(destination)) &&
            file_write_all(destination->fd, bytes)) ||
           fail(destination, err);
}

bool destination_commit(struct destination *destination, struct error *err) {
    bool closed = close(destination->fd) == 0;
    destination->fd = -1;
    return (closed &&
            (!destination->draft || rename(destination->draft, destination->target) == 0)) ||
           fail(destination, err);
}

void destination_close(struct destination *destination) {
    if (destination->name && destination->fd >= 0) {
        close(destination->fd);
        destination->fd = -1;
    }
    if (destination->draft) {
        unlink(destination->draft);
    }
}
