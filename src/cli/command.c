#include "cli/command.h"

#include "base/job_log.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "report/cdash/cdash.h"
#include "store/store.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

command_table command_all(void) {
    static const struct command *const commands[] = {
        &COMMAND_RUN,     &COMMAND_LIST,   &COMMAND_RUNS,   &COMMAND_SHOW,
        &COMMAND_COMPARE, &COMMAND_CI,     &COMMAND_SUBMIT, &COMMAND_MEASURE,
        &COMMAND_BENCH,   &COMMAND_BISECT, &COMMAND_CTEST,  &COMMAND_GVTESTER,
        &COMMAND_INIT,    &COMMAND_DOCTOR, &COMMAND_MANUAL, &COMMAND_COMPLETIONS};
    return (command_table){commands, COUNT_OF(commands)};
}

static void say(const char *label, const char *message) {
    struct arena arena = {0};
    struct screen screen;
    screen_init(&screen, STDERR_FILENO, COLOUR_NEVER);
    screen_print(&screen, INK_PLAIN, "tare: %s", label);
    /* It may quote a word of the command line, or a line of a file, that holds an address. */
    screen_quote_message(&screen, cdash_hide_secrets(&arena, message));
    arena_destroy(&arena);
    screen_flush(&screen, ERROR_IGNORED);
    screen_destroy(&screen);
}

int command_fail(const char *message) {
    say("", message);
    return interrupt_signal() ? EXIT_SIGNAL_BASE + interrupt_signal() : EXIT_CANNOT;
}

static void tell(const char *message) {
    say("", message);
}

static void warn(const char *message) {
    say("warning: ", message);
}

int command_print(struct buffer *text) {
    int code = EXIT_ALL_WELL;
    job_log_disarm(text);
    if (!file_write_all(STDOUT_FILENO, buffer_slice(text))) {
        bool reader_left = errno == EPIPE;
        struct error err;
        error_set_errno(&err, "cannot write to standard output");
        /* `tare list | head` deserves no message. */
        code = reader_left ? EXIT_SIGNAL_BASE + SIGPIPE : command_fail(err.message);
    }
    buffer_destroy(text);
    return code;
}

option_table command_options(const struct command *command, struct arena *arena,
                             string_list words) {
    return command->all_options ? command->all_options(arena, words)
                                : common_with_reports(arena, command->options);
}

static bool check(const struct command *command, const struct request *request, struct error *err) {
    if (command->has_no_project && request->project_words.count) {
        return FAIL(err,
                    "\"%s\" follows --, where a project's options go, and this command reads no "
                    "project; leave out the --",
                    request->project_words.items[0]);
    }
    return !command->check || command->check(request, err);
}

static bool perform(const struct command *command, struct driver *driver, struct request *request,
                    string_list words, struct error *err) {
    struct arena *arena = &driver->arena;
    option_table table = command_options(command, arena, words);
    if (!(command->parse ? command->parse(arena, words, request, err)
                         : options_parse(arena, table, words, request, err))) {
        return false;
    }
    driver_warn_all(driver, request->spelling.warnings);
    if (request->spelling.wants_help) {
        buffer_add(&driver->text, command->usage);
        options_describe(table, &driver->text);
        return true;
    }
    if (!check(command, request, err)) {
        return false;
    }
    driver->store = store_locate(arena, request->state_dir);
    bool ok = (!command->settle || command->settle(driver, request, err)) &&
              command->drive(driver, request, err);
    if (!ok && command->tells_reports && !request->dry_run) {
        reports_refuse(&request->reports, request->operands, err->message);
    }
    return ok;
}

int command_main(const struct command *command, const char *program, string_list words) {
    struct driver driver = {.warn = warn, .tell = tell};
    struct request request = {.spelling = {.program = program, .command = command->name}};
    struct error err;
    int code = perform(command, &driver, &request, words, &err) ? command_print(&driver.text)
                                                                : command_fail(err.message);
    if (code == EXIT_CANNOT && command->cannot_code) {
        code = command->cannot_code;
    } else if (code == EXIT_ALL_WELL) {
        code = driver.fails ? EXIT_TEST_FAILED : driver.status;
    }
    for (size_t i = 0; i < driver.errors.count; i++) {
        code = command_fail(driver.errors.items[i]);
    }
    code = driver.signal ? EXIT_SIGNAL_BASE + driver.signal : code;
    driver_close(&driver);
    return code;
}
