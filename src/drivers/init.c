/* The driver of `tare init`. */
#include "suites/project/init.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/shell.h"
#include "drivers/drivers.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool create(const char *path, struct slice text, struct error *err) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) {
        return errno == EEXIST
                   ? FAIL(err, "%s is there already; --print shows what tare would write", path)
                   : FAIL_ERRNO(err, "cannot write %s", path);
    }
    bool ok = file_write_all(fd, text);
    ok = (close(fd) == 0 && ok) || FAIL_ERRNO(err, "cannot write %s", path);
    if (!ok) {
        unlink(path);
    }
    return ok;
}

static void report(const struct draft *draft, const char *path, struct buffer *text) {
    buffer_add(text, "Wrote ");
    escape_line(text, slice_of(path));
    if (draft->found.count) {
        buffer_format(text, ", for %s.\nNext: ", strings_join(draft->arena, draft->found, " and "));
    } else {
        buffer_add(text, ". It has no tests yet.\nAdd one, and then: ");
    }
    buffer_add(text, draft->needs_build ? "tare ci" : "tare run");
    if (strcmp(draft->folder, ".") != 0) {
        buffer_put(text, ' ');
        shell_quote(text, draft->folder);
    }
    buffer_put(text, '\n');
}

bool drive_init(struct driver *driver, const struct request *request, struct error *err) {
    struct arena *arena = &driver->arena;
    const char *folder = request->operands.count ? request->operands.items[0] : ".";
    const char *path = strcmp(folder, ".") == 0 ? "tare.lua" : path_join(arena, folder, "tare.lua");
    struct draft draft = {.arena = arena, .folder = folder, .tool = request->suites.tool};
    bool ok = project_draft(&draft, err);
    driver_warn_all(driver, draft.warnings);
    ok = ok && (request->dry_run || create(path, buffer_slice(&draft.text), err));
    if (ok && request->dry_run) {
        buffer_add(&driver->text, buffer_string(&draft.text));
    } else if (ok) {
        report(&draft, path, &driver->text);
    }
    buffer_destroy(&draft.text);
    return ok;
}
