#include "process/keeper/scratch.h"

#include "os/file.h"
#include "os/path_lookup.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *scratch_create(struct arena *arena, const struct job *job, struct error *err) {
    char *path = arena_format(arena, "%s/scratch-XXXXXX", path_absolute(arena, job->output_folder));
    if (!mkdtemp(path)) {
        error_set_errno(err, "cannot create a folder for it in %s", job->output_folder);
        return NULL;
    }
    return path;
}

static struct slice expand_bytes(struct arena *arena, struct slice text, const char *folder) {
    struct buffer out = {0};
    size_t length = strlen(STEP_SCRATCH);
    for (const char *found;
         text.length && (found = memmem(text.data, text.length, STEP_SCRATCH, length));) {
        buffer_append(&out, text.data, (size_t)(found - text.data));
        buffer_add(&out, folder);
        text = slice_from(text, (size_t)(found - text.data) + length);
    }
    buffer_append(&out, text.data, text.length);
    length = out.length;
    return (struct slice){buffer_finish(&out, arena), length};
}

static const char *expand(struct arena *arena, const char *text, const char *folder) {
    return text ? expand_bytes(arena, slice_of(text), folder).data : NULL;
}

static string_list expand_all(struct arena *arena, string_list texts, const char *folder) {
    string_list expanded = {0};
    for (size_t i = 0; i < texts.count; i++) {
        LIST_PUSH(arena, &expanded, expand(arena, texts.items[i], folder));
    }
    return expanded;
}

static struct step expand_step(struct arena *arena, struct step step, const char *folder) {
    step.file = expand(arena, step.file, folder);
    step.content = expand_bytes(arena, step.content, folder);
    step.launcher = expand_all(arena, step.launcher, folder);
    step.command = expand_all(arena, step.command, folder);
    step.folder = expand(arena, step.folder, folder);
    step.environment = expand_all(arena, step.environment, folder);
    step.required_files = expand_all(arena, step.required_files, folder);
    return step;
}

struct job scratch_expand(struct arena *arena, const struct job *job, const char *folder) {
    struct job copy = *job;
    copy.steps = (step_list){0};
    copy.attachments = (attachment_list){0};
    for (size_t i = 0; i < job->steps.count; i++) {
        LIST_PUSH(arena, &copy.steps, expand_step(arena, job->steps.items[i], folder));
    }
    for (size_t i = 0; i < job->attachments.count; i++) {
        struct attachment attachment = job->attachments.items[i];
        attachment.path = expand(arena, attachment.path, folder);
        LIST_PUSH(arena, &copy.attachments, attachment);
    }
    return copy;
}

static int open_up(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)walk;
    if (kind == FTW_D || kind == FTW_DNR) {
        chmod(path, S_IRWXU);
    }
    return 0;
}

bool scratch_remove(const char *folder, struct error *err) {
    return file_remove_tree(folder, err) ||
           (nftw(folder, open_up, 8, FTW_PHYS) == 0 && file_remove_tree(folder, err));
}
