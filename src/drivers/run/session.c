#include "drivers/run/session.h"

#include "cli/command.h"
#include "drivers/run/devices.h"
#include "drivers/run/earlier_run.h"
#include "plan/shard.h"
#include "store/store.h"
#include "suites/test_list.h"

static bool read_operands(struct session *session, struct error *err) {
    struct settings *settings = &session->settings;
    operand_list operands = settings_operands(settings, &session->arena);
    for (size_t i = 0; i < operands.count; i++) {
        struct operand operand = operands.items[i];
        if (!reader_read_suite(&session->catalog, operand.path, operand.prefix, &settings->reader,
                               err)) {
            return false;
        }
    }
    if (session->project) {
        settings->build.instruments = session->project->settings.instruments;
    }
    return true;
}

static bool read_suites(struct session *session, struct error *err) {
    struct settings *settings = &session->settings;
    settings->reader.pool = session->pool;
    for (size_t i = 0; i < session->named.only.count; i++) {
        LIST_PUSH(&session->arena, &settings->reader.named_files, session->named.only.items[i].id);
    }
    settings->reader.userdata = settings->build.userdata;
    settings->reader.build = &settings->build;
    settings->reader.project = &session->project;
    settings->reader.project_words = settings->common.arguments.project;
    settings->reader.names_build =
        session->is_listing && settings->common.reports.files[REPORT_JSON];
    const struct project *project = session->project;
    bool ok = project ? project_add_tests(project, &session->catalog,
                                          project->file ? project->file : project->source, NULL,
                                          &settings->reader, err)
                      : read_operands(session, err);
    return ok && reader_check_flags(&session->catalog, &settings->reader, err);
}

static bool choose_tests(struct session *session, struct error *err) {
    struct settings *settings = &session->settings;
    test_list tests;
    if (session->resumes) {
        return read_suites(session, err) && earlier_run_remainder(session, &tests, err) &&
               graph_init(&session->graph, tests, err);
    }
    if (!test_list_read(&session->arena, settings->filter.only_files, &session->named.only, err) ||
        !test_list_read(&session->arena, settings->filter.ignore_files, &session->named.ignored,
                        err) ||
        !read_suites(session, err) ||
        (settings->rerun_failed && !earlier_run_failures(session, err)) ||
        !select_tests(&session->catalog, &settings->filter, &session->named, &tests, err) ||
        !graph_init(&session->graph, tests, err)) {
        return false;
    }
    if (!settings->shard.text) {
        return true;
    }
    session->shard_of = shard_digest(&session->arena, tests);
    tests = shard_select(&session->arena, &session->graph, settings->shard.number,
                         settings->shard.total);
    graph_destroy(&session->graph);
    return graph_init(&session->graph, tests, err);
}

bool session_start(struct session *session, struct error *err) {
    session->pool = session->pool ? session->pool : pool_open(err);
    session->store = store_locate(&session->arena, session->settings.common.state_dir);
    return session->pool && earlier_run_load(session, err) &&
           settings_check(&session->settings, err);
}

bool session_choose(struct session *session, struct error *err) {
    bool ok = choose_tests(session, err);
    command_warn_all(session->catalog.warnings);
    for (size_t i = 0; i < session->catalog.errors.count; i++) {
        command_fail(session->catalog.errors.items[i]);
    }
    if (ok) {
        devices_choose_launcher(session);
    }
    return ok;
}

bool session_open(struct session *session, struct error *err) {
    return session_start(session, err) && session_choose(session, err);
}

int session_fail(const struct session *session, const struct common_settings *reports,
                 const struct error *err) {
    if (!session->project || !session->project->help) {
        return reports ? common_refuse(reports, err->message) : command_fail(err->message);
    }
    struct buffer help = {0};
    buffer_add(&help, session->project->help);
    return command_print(&help);
}

int session_close(struct session *session, int code) {
    struct error err;
    if (session->pool) {
        pool_close(session->pool);
    }
    code = log_finish(&session->log, &err) ? code : command_fail(err.message);
    log_close(&session->log);
    recording_destroy(&session->earlier);
    graph_destroy(&session->graph);
    catalog_destroy(&session->catalog);
    arena_destroy(&session->arena);
    return code;
}

int session_main(struct session session, const char *usage, int (*body)(struct session *session)) {
    int code = EXIT_ALL_WELL;
    session.settings = settings_defaults();
    if (common_parse(&session.arena, usage, settings_options(), session.words,
                     &session.settings.common, &code)) {
        code = body(&session);
    }
    return session_close(&session, code);
}
