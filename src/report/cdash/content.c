#include "report/cdash/content.h"

#include "base/text.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/output.h"
#include "store/log.h"

#include <md5.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 1 << 30,
    TAR_BLOCK = 512,
};

/* A report from elsewhere names its files by their paths, and must not send just any file. */
bool content_is_in_run(struct arena *arena, const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
           path_is_file(path_join(arena, path_folder(arena, path), LOG_FILE));
}

static uint64_t size_of(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? (uint64_t)facts.st_size : 0;
}

bool content_is_there(struct dashboard *dashboard, const struct attachment *file) {
    const char *why = !path_exists(file->path) ? "is gone"
                      : !content_is_in_run(dashboard->arena, file->path)
                          ? "is not in a run's folder"
                      : access(file->path, R_OK) != 0      ? "cannot be read"
                      : size_of(file->path) > LARGEST_FILE ? "is larger than 1 GiB"
                                                           : NULL;
    if (why) {
        dashboard_warn(dashboard, "%s is not sent: %s %s", file->name, file->path, why);
    }
    return !why;
}

attachment_list content_distinct_files(struct dashboard *dashboard, enum attachment_role role) {
    attachment_list all = dashboard_attachments(dashboard, role);
    attachment_list distinct = {0};
    struct table seen = {0};
    for (size_t i = 0; i < all.count; i++) {
        struct attachment *file = &all.items[i];
        char digest[MD5_DIGEST_STRING_LENGTH] = "";
        if (content_is_there(dashboard, file)) {
            MD5File(file->path, digest);
            if (!table_put(&seen, arena_format(dashboard->arena, "%s%s", digest, file->name),
                           file)) {
                LIST_PUSH(dashboard->arena, &distinct, *file);
            }
        }
    }
    table_destroy(&seen);
    return distinct;
}

void content_visit(struct dashboard *dashboard, const char *path, uint64_t size,
                   content_visitor *visit, void *context) {
    struct error err;
    if (!output_visit(&(struct result){.output_file = path}, 0, size, visit, context, &err) &&
        !interrupt_signal()) {
        dashboard_warn(dashboard, "%s", err.message);
    }
}

static bool visit_encoder(void *encoder, struct slice piece, struct error *err) {
    encoder_add(encoder, piece);
    return !interrupt_signal() || FAIL(err, "interrupted");
}

void content_write_file(struct dashboard *dashboard, const struct attachment *file) {
    struct encoder encoder;
    encoder_start(&encoder, &dashboard->xml, PACKING_NONE);
    content_visit(dashboard, file->path, LARGEST_FILE, visit_encoder, &encoder);
    encoder_finish(&encoder);
}

/** The fields are at the offsets of POSIX's ustar. A long name keeps its end. */
static void make_tar_header(char *block, const char *name, uint64_t size, uint64_t time) {
    size_t length = strlen(name);
    name = text_skip_fragment(slice_from(slice_of(name), length > 99 ? length - 99 : 0)).data;
    snprintf(block, 100, "%s", name);
    snprintf(block + 100, 8, "0000644");
    snprintf(block + 108, 8, "0000000");
    snprintf(block + 116, 8, "0000000");
    snprintf(block + 124, 12, "%011o", (unsigned)size);
    snprintf(block + 136, 12, "%011o", (unsigned)time);
    snprintf(block + 148, 10, "        0");
    snprintf(block + 257, 6, "ustar");
    snprintf(block + 263, 3, "00");
    unsigned sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++) {
        sum += (unsigned char)block[i];
    }
    snprintf(block + 148, 7, "%06o", sum & 0777777);
}

void content_write_archive(struct dashboard *dashboard, const struct attachment *file) {
    static const char zeros[3 * TAR_BLOCK];
    char header[TAR_BLOCK] = {0};
    uint64_t size = size_of(file->path);
    make_tar_header(header, path_name(file->name), size, dashboard->started);
    struct encoder encoder;
    encoder_start(&encoder, &dashboard->xml, PACKING_GZIP);
    encoder_add(&encoder, (struct slice){header, sizeof header});
    content_visit(dashboard, file->path, size, visit_encoder, &encoder);
    encoder_add(&encoder, (struct slice){zeros, sizeof zeros - 1 - (size - 1) % TAR_BLOCK});
    encoder_finish(&encoder);
}
