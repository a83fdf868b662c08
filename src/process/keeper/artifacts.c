#include "process/keeper/artifacts.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "measure/usage/printed.h"
#include "os/file.h"
#include "process/keeper/values.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_TAGS = 10000,
    MOST_TAG_BYTES = 4 << 20,
    MOST_FILES = 100,
    MOST_FILE_BYTES = 256 << 20,
    LONGEST_NAME = 100,
};

static void add_tag(struct artifacts *artifacts, struct arena *arena, const struct printed_tag *tag,
                    const char *folder) {
    const char *name = printed_text(arena, tag->name);
    const char *type = tag->type.length ? printed_text(arena, tag->type) : NULL;
    bool keeps_blanks = type && strcmp(type, "text/preformatted") == 0;
    const char *value = printed_text(arena, keeps_blanks ? tag->content : text_trim(tag->content));
    if (tag->kind == PRINTED_MEASUREMENT) {
        LIST_PUSH(arena, &artifacts->measurements,
                  (struct measurement){
                      .name = name, .type = type ? type : "text/string", .value = value});
    } else if (tag->kind == PRINTED_FILE) {
        LIST_PUSH(arena, &artifacts->files,
                  (struct attachment){.name = name[0] ? name : path_name(value),
                                      .path = path_join(arena, folder, value),
                                      .type = type});
    } else if (value[0]) {
        LIST_PUSH(arena, &artifacts->labels, value);
    }
}

bool artifacts_has_room(struct artifacts *artifacts, size_t bytes) {
    artifacts->bytes += bytes;
    artifacts->is_cut = ++artifacts->tags > MOST_TAGS || artifacts->bytes > MOST_TAG_BYTES;
    return !artifacts->is_cut;
}

void artifacts_read_tags(struct artifacts *artifacts, struct arena *arena,
                         struct capture *capture) {
    struct buffer window = {0};
    for (uint64_t offset = capture->start;
         capture->may_have_tags && !artifacts->is_cut &&
         spool_read(&capture->all, offset, PRINTED_LONGEST_TAG, &window);
         offset += PRINTED_LONGEST_TAG) {
        struct slice rest = buffer_slice(&window);
        for (struct printed_tag tag; !artifacts->is_cut && printed_next(&rest, &tag);) {
            if (artifacts_has_room(artifacts, tag.whole.length)) {
                add_tag(artifacts, arena, &tag, capture->step->folder);
            }
        }
        /* A tag that the next piece completes starts within this much of the end. */
        size_t kept = rest.length < PRINTED_LONGEST_TAG ? rest.length : PRINTED_LONGEST_TAG;
        memmove(window.data, window.data + window.length - kept, kept);
        window.length = kept;
    }
    buffer_destroy(&window);
    values_read(artifacts, arena, capture);
}

/** Takes the file's size from `room`. */
static bool copy_file(const char *source, const char *target, uint64_t *room, struct error *err) {
    struct stat status;
    if (stat(source, &status) != 0) {
        return FAIL_ERRNO(err, "cannot find it");
    }
    if ((uint64_t)status.st_size > *room) {
        return FAIL(err, "with its %s, the test's files would pass the limit of %s",
                    number_size((uint64_t)status.st_size).text, number_size(MOST_FILE_BYTES).text);
    }
    if (!file_copy(source, target, err)) {
        unlink(target);
        return false;
    }
    *room -= (uint64_t)status.st_size;
    return true;
}

/** Unique by its number, in plain characters, and with the ending that tells the file's type. */
static const char *name_of_copy(struct arena *arena, size_t number, const char *path) {
    const char *name = path_name(path);
    size_t length = strlen(name);
    char *copy = arena_format(arena, "%zu-%s", number,
                              length > LONGEST_NAME ? name + length - LONGEST_NAME : name);
    for (char *byte = copy; *byte; byte++) {
        bool is_plain = (unsigned char)*byte < 0x80 && isalnum((unsigned char)*byte);
        *byte = (char)(is_plain || *byte == '.' || *byte == '-' ? *byte : '_');
    }
    return copy;
}

static void attach_all(struct arena *arena, const struct job *job, attachment_list files,
                       struct result *result) {
    uint64_t room = MOST_FILE_BYTES;
    for (size_t i = 0; i < files.count && i < MOST_FILES; i++) {
        const char *source = files.items[i].path;
        struct attachment copy = files.items[i];
        copy.name = copy.name ? copy.name : path_name(source);
        copy.path = job_file(arena, job, name_of_copy(arena, i + 1, source));
        copy.only_on_failure = false;
        struct error err;
        if (copy_file(source, copy.path, &room, &err)) {
            LIST_PUSH(arena, &result->attachments, copy);
        } else {
            strings_format(arena, &result->notes, "%s is not attached: %s", source, err.message);
        }
    }
    if (files.count > MOST_FILES) {
        strings_format(arena, &result->notes, "only the first %d of its %zu files are attached",
                       MOST_FILES, files.count);
    }
}

void artifacts_deliver(const struct artifacts *artifacts, struct arena *arena,
                       const struct job *job, attachment_list named, struct result *result) {
    result->measurements = artifacts->measurements;
    result->labels = artifacts->labels;
    strings_extend(arena, &result->notes, artifacts->notes);
    if (artifacts->is_cut) {
        strings_format(arena, &result->notes, "its tags are kept only up to the limit of %d, or %s",
                       MOST_TAGS, number_size(MOST_TAG_BYTES).text);
    }
    attachment_list files = {0};
    for (size_t i = 0; i < named.count; i++) {
        if (!named.items[i].only_on_failure || status_fails(result->status)) {
            LIST_PUSH(arena, &files, named.items[i]);
        }
    }
    LIST_EXTEND(arena, &files, artifacts->files);
    if (job->output_name && result->status != STATUS_NOT_RUN) {
        attach_all(arena, job, files, result);
    }
}
