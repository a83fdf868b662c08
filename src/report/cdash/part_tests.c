#include "report/cdash/part_tests.h"

#include "base/path.h"
#include "base/shell.h"
#include "base/signal_name.h"
#include "os/interrupt.h"
#include "report/cdash/excerpt.h"

#include <signal.h>

static const char *verdict_of(const struct result *result) {
    if (result->status == STATUS_ERROR ||
        (result->status == STATUS_SKIP && !result_fails_run(result))) {
        return "notrun";
    }
    return status_fails(result->status) || result_fails_run(result) ? "failed" : "passed";
}

static bool has_failed(const struct result *result) {
    return strcmp(verdict_of(result), "failed") == 0;
}

void part_write_measurement(struct xml *xml, struct measurement measurement) {
    xml_tag(xml, "NamedMeasurement", "><Value>", "type", measurement.type, "name", measurement.name,
            NULL);
    xml_text(xml, slice_of(measurement.value));
    xml_print(xml, "</Value></NamedMeasurement>\n");
}

void part_write_text(struct xml *xml, const char *name, const char *value) {
    if (value) {
        part_write_measurement(
            xml, (struct measurement){.name = name, .type = "text/string", .value = value});
    }
}

void part_write_real(struct xml *xml, const char *name, double value) {
    xml_print(xml,
              "<NamedMeasurement type=\"numeric/double\" name=\"%s\"><Value>%.10g</Value>"
              "</NamedMeasurement>\n",
              name, value);
}

/** In ctest's words, which CDash shows beside the verdict. */
static const char *ending_of(struct arena *arena, const struct result *result) {
    static const char *const words[NSIG] = {
        [0] = "Failed",         [SIGSEGV] = "SEGFAULT", [SIGILL] = "ILLEGAL",
        [SIGFPE] = "NUMERICAL", [SIGINT] = "INTERRUPT", [SIGABRT] = "Subprocess aborted"};
    const char *word = (unsigned)result->signal < NSIG ? words[result->signal] : NULL;
    return result->status == STATUS_TIMEOUT ? "Timeout"
           : word                           ? word
                  : arena_string(arena, signal_name_of(result->signal).text);
}

static const char *completion_of(const struct result *result) {
    switch (result->status) {
    case STATUS_SKIP:
        /* "Disabled" is ctest's word for a test that was never meant to start. */
        return result->usage.measured || has_failed(result) ? "Skipped" : "Disabled";
    case STATUS_ERROR:
        return "Not Started";
    case STATUS_NOT_RUN:
        return "Not Run";
    default:
        return "Completed";
    }
}

static void write_ending(struct xml *xml, struct arena *arena, const struct result *result) {
    if (has_failed(result) && result->status != STATUS_NOT_RUN) {
        part_write_text(xml, "Exit Code", ending_of(arena, result));
    }
    if (has_failed(result) && result->exited) {
        part_write_text(xml, "Exit Value", arena_format(arena, "%d", result->exit_code));
    }
    part_write_text(xml, "Completion Status", completion_of(result));
    part_write_text(xml, "Reason", result->reason);
    if (result->status == STATUS_XFAIL || result->status == STATUS_FLAKY) {
        part_write_text(xml, "Verdict", status_name(result->status));
    }
    part_write_text(xml, "Batched", result->is_batched ? "yes" : NULL);
    part_write_text(xml, "Since Baseline", change_name(result->change));
}

static void write_costs(struct xml *xml, const struct result *result) {
    if (result->usage.measured) {
        part_write_real(xml, "Execution Time", result->usage.seconds);
    }
    if (result->usage.cpu_seconds > 0) {
        part_write_real(xml, "CPU Time", result->usage.cpu_seconds);
    }
    if (result->usage.peak_memory) {
        part_write_real(xml, "Peak Memory (MiB)", (double)result->usage.peak_memory / (1 << 20));
    }
    if (result->gpu.profiler) {
        part_write_real(xml, "GPU Time", gpu_to_seconds(gpu_nanoseconds(&result->gpu)));
        part_write_real(xml, "Kernel Time", gpu_to_seconds(result->gpu.nanoseconds[GPU_KERNEL]));
    }
    if (result->attempts > 1) {
        part_write_real(xml, "Attempts", result->attempts);
    }
}

static void write_output(struct dashboard *dashboard, const struct result *result) {
    bool is_red = status_fails(result->status) || has_failed(result);
    uint64_t limit = is_red ? dashboard->most_failed_output : dashboard->build.most_passed_output;
    if (limit < EXCERPT_LARGEST && excerpt_is_unwanted(dashboard, result)) {
        limit = EXCERPT_LARGEST;
    }
    struct excerpt output;
    excerpt_start(&output, limit);
    output.truncation = dashboard->run->dashboard.truncation;
    excerpt_add_output(&output, dashboard, result);
    if (!result->usage.measured && !output.length && result->reason) {
        excerpt_add(&output, slice_of(result->reason));
    }
    xml_print(&dashboard->xml, "<Measurement>");
    excerpt_finish(&output, &dashboard->xml, "Value", true);
    xml_print(&dashboard->xml, "</Measurement>\n");
}

/** Whether CDash can show it on the test's page. It drops an image of any other type. */
static bool is_image(const struct attachment *file) {
    return file->type &&
           strings_contain(STRINGS("image/png", "image/jpeg", "image/jpg", "image/gif"),
                           file->type);
}

static void write_file(struct dashboard *dashboard, const struct attachment *file) {
    struct xml *xml = &dashboard->xml;
    if (is_image(file)) {
        xml_tag(xml, "NamedMeasurement", "><Value>", "encoding", "base64", "name", file->name,
                "type", file->type, NULL);
        content_write_file(dashboard, file);
    } else {
        xml_tag(xml, "NamedMeasurement", "><Value>", "encoding", "base64", "name",
                file->role == ATTACHMENT_FILE ? "Attached File" : "Profile", "filename",
                path_name(file->name), "type", "file", "compression", "tar/gzip", NULL);
        content_write_archive(dashboard, file);
    }
    xml_print(xml, "</Value></NamedMeasurement>\n");
}

void part_write_attachments(struct dashboard *dashboard, const struct result *result) {
    for (size_t i = 0; i < result->attachments.count; i++) {
        const struct attachment *file = &result->attachments.items[i];
        if ((file->role == ATTACHMENT_FILE || file->role == ATTACHMENT_PROFILE) &&
            content_is_there(dashboard, file)) {
            write_file(dashboard, file);
        }
    }
}

static const char *path_of(struct arena *arena, const struct dashboard *dashboard,
                           const struct result *result) {
    const char *top = dashboard->build.folder;
    const char *below = top && result->cwd ? path_below(top, result->cwd) : NULL;
    return below && *below ? arena_format(arena, "./%s", below) : ".";
}

static const char *full_name_of(struct arena *arena, const struct dashboard *dashboard,
                                const struct result *result) {
    return arena_format(arena, "%s/%s", path_of(arena, dashboard, result), result->id);
}

void part_open_test(struct dashboard *dashboard, struct arena *arena, const struct result *result,
                    size_t command_width) {
    struct xml *xml = &dashboard->xml;
    xml_print(xml, "<Test Status=\"%s\">\n", verdict_of(result));
    xml_element(xml, "Name", dashboard_fit(dashboard, result->id));
    xml_element(xml, "Path", dashboard_fit(dashboard, path_of(arena, dashboard, result)));
    xml_element(xml, "FullName", full_name_of(arena, dashboard, result));
    xml_element(xml, "FullCommandLine",
                column_fit(arena, shell_line(arena, result->command), command_width));
    xml_print(xml, "<Results>\n");
}

void part_close_test(struct dashboard *dashboard, const struct result *result) {
    struct xml *xml = &dashboard->xml;
    for (size_t i = 0; i < result->labels.count; i++) {
        xml_print(xml, "%s", i ? "" : "<Labels>\n");
        xml_element(xml, "Label", dashboard_fit(dashboard, result->labels.items[i]));
    }
    xml_print(xml, "%s</Test>\n", result->labels.count ? "</Labels>\n" : "");
}

static void write_test(struct dashboard *dashboard, struct arena *arena,
                       const struct result *result) {
    struct xml *xml = &dashboard->xml;
    struct buffer command = {0};
    shell_quote_all(&command, result->command);
    part_open_test(dashboard, arena, result, SIZE_MAX);
    /* CDash keeps the last "Execution Time", so a test's own values come first. */
    for (size_t i = 0; i < result->measurements.count; i++) {
        struct measurement printed = result->measurements.items[i];
        printed.type = column_fit(arena, printed.type, COLUMN_TYPE);
        /* CDash would take these for its own columns. */
        if (strings_contain(STRINGS("Exit Code", "Completion Status"), printed.name) ||
            (!result->usage.measured && strcmp(printed.name, "Execution Time") == 0)) {
            printed.name = arena_format(arena, "Printed %s", printed.name);
        }
        part_write_measurement(xml, printed);
    }
    if (dashboard_fit(dashboard, result->id) != result->id) {
        part_write_text(xml, "Full Name", result->id);
    }
    write_ending(xml, arena, result);
    write_costs(xml, result);
    part_write_text(xml, "Command Line", buffer_finish(&command, arena));
    write_output(dashboard, result);
    xml_print(xml, "</Results>\n");
    part_write_attachments(dashboard, result);
    part_close_test(dashboard, result);
}

void part_write_each(struct dashboard *dashboard, result_list tests, part_test_writer *write) {
    struct arena scratch = {0};
    xml_print(&dashboard->xml, "<TestList>\n");
    for (size_t i = 0; i < tests.count; i++, arena_reset(&scratch)) {
        xml_element(&dashboard->xml, "Test", full_name_of(&scratch, dashboard, tests.items[i]));
    }
    xml_print(&dashboard->xml, "</TestList>\n");
    for (size_t i = 0; i < tests.count && !interrupt_signal(); i++, arena_reset(&scratch)) {
        write(dashboard, &scratch, tests.items[i]);
    }
    arena_destroy(&scratch);
}

bool part_check_tests(const struct dashboard *dashboard, struct error *err) {
    string_list verdicts = STRINGS("passed", "failed", "notrun");
    for (size_t i = 0; i < verdicts.count; i++) {
        size_t count = 0;
        for (size_t j = 0; j < dashboard->tests.count; j++) {
            count += strcmp(verdict_of(dashboard->tests.items[j]), verdicts.items[i]) == 0;
        }
        if (count > COLUMN_COUNT) {
            return FAIL(err,
                        "%zu tests are \"%s\", and CDash can count only %d in one build; run the "
                        "tests in shards, and submit each by itself",
                        count, verdicts.items[i], COLUMN_COUNT);
        }
    }
    return true;
}

void part_write_tests(struct dashboard *dashboard) {
    const struct stage *stage = dashboard_stage(dashboard, STAGE_TEST);
    if (!stage && !dashboard->tests.count) {
        return;
    }
    struct xml *xml = &dashboard->xml;
    struct period period = dashboard_period(dashboard, stage);
    part_begin_site(dashboard, "Test.xml", "Testing", NULL);
    part_moment(xml, "StartDateTime", "StartTestTime", period.start);
    part_write_each(dashboard, dashboard->tests, write_test);
    part_elapsed(xml, "EndTestTime", period);
    part_end_site(dashboard);
}
