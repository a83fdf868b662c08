/* `tare init` */
#include "suites/project/init.h"
#include "base/escape.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/command.h"
#include "cli/options/common.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: tare init [OPTIONS] [FOLDER]\n"
    "\n"
    "Writes a short tare.lua for what FOLDER holds: a CMake project, Gherkin features,\n"
    "a header suite, scripts named tests/test*, or a Makefile's check or test. The\n"
    "default is \".\". It never replaces a file.\n";

struct init_settings {
    struct common_settings common;
    const char *tool;
    bool prints;
};

#define AT(member) offsetof(struct init_settings, member)

static const struct option options[] = {
    {.help = "Options"},
    {"--tool", VALUE_REQUIRED, "PROGRAM", "what runs a header suite's tests, from FOLDER",
     option_set_path, AT(tool), RECORD_OTHER},
    {"--print", VALUE_NONE, NULL, "print the file instead of writing it", option_set_flag,
     AT(prints), RECORD_OTHER},
};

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

static int report(const struct draft *draft, const char *folder, const char *path) {
    struct buffer text = {0};
    buffer_add(&text, "Wrote ");
    escape_line(&text, slice_of(path));
    if (draft->found.count) {
        buffer_format(&text,
                      ", for %s.\nNext: ", strings_join(draft->arena, draft->found, " and "));
    } else {
        buffer_add(&text, ". It has no tests yet.\nAdd one, and then: ");
    }
    buffer_add(&text, draft->needs_build ? "tare ci" : "tare run");
    if (strcmp(folder, ".") != 0) {
        buffer_put(&text, ' ');
        shell_quote(&text, folder);
    }
    buffer_put(&text, '\n');
    return command_print(&text);
}

static int init(struct arena *arena, const struct init_settings *settings) {
    string_list operands = settings->common.arguments.operands;
    const char *folder = operands.count ? operands.items[0] : ".";
    const char *path = strcmp(folder, ".") == 0 ? "tare.lua" : path_join(arena, folder, "tare.lua");
    struct draft draft = {.arena = arena, .folder = folder, .tool = settings->tool};
    struct error err;
    if (operands.count > 1 || settings->common.arguments.has_dashes) {
        return command_fail("`tare init` takes one folder");
    }
    if (!project_draft(&draft, &err)) {
        buffer_destroy(&draft.text);
        return command_fail(err.message);
    }
    command_warn_all(draft.warnings);
    if (settings->prints) {
        return command_print(&draft.text);
    }
    bool ok = create(path, buffer_slice(&draft.text), &err);
    buffer_destroy(&draft.text);
    return ok ? report(&draft, folder, path) : command_fail(err.message);
}

int command_init(const char *program, string_list words) {
    (void)program;
    struct arena arena = {0};
    struct init_settings settings = {0};
    int code = EXIT_ALL_WELL;
    if (common_parse(&arena, USAGE, (option_table){options, COUNT_OF(options)}, words,
                     &settings.common, &code)) {
        code = init(&arena, &settings);
    }
    arena_destroy(&arena);
    return code;
}
