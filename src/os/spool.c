#include "os/spool.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PENDING_LIMIT = 128 * 1024
};

void spool_init(struct spool *spool, const char *folder, const char *name) {
    *spool = (struct spool){.folder = folder, .name = name, .fd = -1};
}

bool spool_is_file(const struct spool *spool) {
    return spool->fd >= 0;
}

static void format_path(const struct spool *spool, struct buffer *path) {
    buffer_format(path, "%s/%s", spool->folder, spool->name ? spool->name : ".spool-XXXXXX");
}

static bool create_file(struct spool *spool) {
    struct buffer path = {0};
    format_path(spool, &path);
    if (spool->name) {
        spool->fd = open(path.data, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    } else if ((spool->fd = mkostemp(path.data, O_APPEND | O_CLOEXEC)) >= 0) {
        unlink(path.data);
    }
    spool->error = spool->fd < 0 ? errno : 0;
    buffer_destroy(&path);
    return !spool->error;
}

static void flush(struct spool *spool) {
    if (spool->error || (!spool_is_file(spool) && !create_file(spool))) {
        return;
    }
    if (file_write_all(spool->fd, buffer_slice(&spool->pending))) {
        spool->pending.length = 0;
    } else {
        spool->error = errno;
    }
}

static void unmap(struct spool *spool) {
    if (spool->mapping.length) {
        munmap((void *)spool->mapping.data, spool->mapping.length);
        spool->mapping = (struct slice){0};
    }
}

void spool_append(struct spool *spool, struct slice bytes) {
    if (spool->error) {
        return;
    }
    buffer_append(&spool->pending, bytes.data, bytes.length);
    spool->length += bytes.length;
    if (spool->pending.length > PENDING_LIMIT) {
        flush(spool);
    }
}

void spool_truncate(struct spool *spool, uint64_t length) {
    uint64_t written = spool->length - spool->pending.length;
    unmap(spool);
    if (length < written && ftruncate(spool->fd, (off_t)length) != 0) {
        spool->error = errno;
    }
    spool->pending.length = length > written ? (size_t)(length - written) : 0;
    spool->length = length;
}

bool spool_read(struct spool *spool, uint64_t offset, size_t count, struct buffer *out) {
    uint64_t written = spool->length - spool->pending.length;
    uint64_t end = offset + count < spool->length ? offset + count : spool->length;
    if (offset >= end) {
        return false;
    }
    while (offset < end && offset < written) {
        size_t wanted = (size_t)((end < written ? end : written) - offset);
        ssize_t got = pread(spool->fd, buffer_reserve(out, wanted), wanted, (off_t)offset);
        if (got <= 0) {
            spool->error = got < 0 ? errno : EIO;
            return false;
        }
        out->length += (size_t)got;
        offset += (size_t)got;
    }
    if (offset < end) {
        buffer_append(out, spool->pending.data + (offset - written), (size_t)(end - offset));
    }
    return true;
}

struct slice spool_view(struct spool *spool) {
    if (!spool_is_file(spool)) {
        return buffer_slice(&spool->pending);
    }
    unmap(spool);
    flush(spool);
    if (spool->error || !spool->length) {
        return slice_of("");
    }
    void *bytes = mmap(NULL, (size_t)spool->length, PROT_READ, MAP_SHARED, spool->fd, 0);
    if (bytes == MAP_FAILED) {
        spool->error = errno;
        return slice_of("");
    }
    spool->mapping = (struct slice){bytes, (size_t)spool->length};
    return spool->mapping;
}

void spool_keep(struct spool *spool) {
    flush(spool);
    spool->keep = !spool->error;
}

void spool_destroy(struct spool *spool) {
    unmap(spool);
    if (spool_is_file(spool)) {
        close(spool->fd);
        if (spool->name && !spool->keep) {
            struct buffer path = {0};
            format_path(spool, &path);
            unlink(path.data);
            buffer_destroy(&path);
        }
    }
    buffer_destroy(&spool->pending);
    spool->fd = -1;
}
