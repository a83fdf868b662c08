#include "report/ctest/test_xml.h"

#include "base/path.h"
#include "report/cdash/part_tests.h"

/** From the source or the build folder, whichever is nearer. `name` may be NULL. */
static const char *short_path(const struct ctest_sheet *sheet, const struct ctest_entry *entry,
                              const char *name) {
    const struct build *build = &sheet->dashboard->build;
    const char *folder = path_tidy(entry->scratch, entry->test->steps.items[0].folder);
    const char *below = path_below(build->folder, folder);
    const char *in_source = build->source ? path_below(build->source, folder) : NULL;
    below = in_source && (!below || strlen(in_source) < strlen(below)) ? in_source : below;
    char *path = arena_format(entry->scratch, "%s%s%s%s",
                              !below     ? folder
                              : below[0] ? "./"
                                         : ".",
                              below ? below : "", name ? "/" : "", name ? name : "");
    for (char *at = path; (at = strpbrk(at, ": "));) {
        *at = '_';
    }
    return path;
}

static const char *command_line(const struct ctest_entry *entry) {
    struct buffer line = {0};
    if (entry->was_started || entry->has_failed) {
        buffer_add_escaped(&line, entry->program, " ");
        ctest_entry_add_arguments(entry, &line);
    }
    return buffer_finish(&line, entry->scratch);
}

/** A line for each variable that the test sets, and one with "#" for each that it removes. */
static const char *environment(const struct ctest_entry *entry) {
    struct arena *arena = entry->scratch;
    string_list own = entry->test->steps.items[0].environment;
    string_list lines = {0};
    if (entry->was_started) {
        STRINGS_ADD(arena, &lines,
                    entry->test->needs.resources.count ? NULL : "CTEST_RESOURCE_GROUP_COUNT");
        strings_extend(arena, &lines, own);
        lines = environment_settle(arena, lines);
        strings_sort_unique(&lines);
    }
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        lines.items[i] = strchr(line, '=') ? line : arena_format(arena, "#%s=", line);
    }
    return strings_join(arena, lines, "\n");
}

/** What the test printed as <CTestDetails>, else ctest's own word. */
static const char *completion(const struct ctest_entry *entry) {
    static const char opening[] = "<CTestDetails>";
    static const char closing[] = "</CTestDetails>";
    struct slice text = entry->result->output;
    const char *start =
        text.length ? memmem(text.data, text.length, opening, strlen(opening)) : NULL;
    text = slice_from(text, start ? (size_t)(start - text.data) + strlen(opening) : 0);
    const char *end = start ? memmem(text.data, text.length, closing, strlen(closing)) : NULL;
    return end ? arena_copy(entry->scratch, text.data, (size_t)(end - text.data))
               : entry->completion;
}

void test_xml_list(struct ctest_sheet *sheet, const struct ctest_entry *entry) {
    struct arena *arena = sheet->dashboard->arena;
    LIST_PUSH(arena, &sheet->names,
              arena_string(arena, short_path(sheet, entry, entry->test->name)));
}

void test_xml_open_test(struct ctest_sheet *sheet, const struct ctest_entry *entry) {
    struct xml *xml = &sheet->dashboard->xml;
    ctest_sheet_begin(sheet);
    xml_print(xml, "<Test Status=\"%s\">\n",
              entry->verdict.outcome == CTEST_PASSED ? "passed"
              : entry->has_failed                    ? "failed"
                                                     : "notrun");
    xml_element(xml, "Name", entry->test->name);
    xml_element(xml, "Path", short_path(sheet, entry, NULL));
    xml_element(xml, "FullName", short_path(sheet, entry, entry->test->name));
    xml_element(xml, "FullCommandLine", command_line(entry));
    if (entry->was_started) {
        xml_print(xml, "<StartTestTime>%.6f</StartTestTime>\n", entry->start);
    }
    xml_print(xml, "<Results>\n");
}

static void write_ending(struct xml *xml, const struct ctest_entry *entry) {
    const struct result *result = entry->result;
    int code = result->exited ? result->exit_code : 0;
    if (entry->has_failed || code) {
        part_write_text(xml, "Exit Code", entry->verdict.status);
        part_write_text(xml, "Exit Value", arena_format(entry->scratch, "%d", code));
    }
    for (size_t i = 0; i < result->measurements.count; i++) {
        part_write_measurement(xml, result->measurements.items[i]);
    }
    part_write_real(xml, "Execution Time", result->usage.seconds);
    if (entry->reason[0]) {
        part_write_text(xml, entry->has_failed ? "Fail Reason" : "Pass Reason", entry->reason);
    }
}

void test_xml_add(struct ctest_sheet *sheet, const struct ctest_entry *entry) {
    struct xml *xml = &sheet->dashboard->xml;
    unsigned slots = entry->test->needs.slots;
    test_xml_list(sheet, entry);
    test_xml_open_test(sheet, entry);
    if (entry->verdict.outcome == CTEST_PASSED || entry->has_failed) {
        write_ending(xml, entry);
    }
    part_write_real(xml, "Processors", slots ? slots : 1);
    part_write_text(xml, "Batched", entry->result->is_batched ? "yes" : NULL);
    part_write_text(xml, "Completion Status", completion(entry));
    part_write_text(xml, "Command Line", command_line(entry));
    part_write_text(xml, "Environment", environment(entry));
    xml_print(xml, "<Measurement>");
    ctest_sheet_write_output(sheet, entry, "Value");
    xml_print(xml, "</Measurement>\n</Results>\n");
    part_write_attachments(sheet->dashboard, entry->result);
    part_close_test(sheet->dashboard, entry->result);
    ctest_sheet_end_test(sheet, entry);
}

void test_xml_write_head(struct ctest_sheet *sheet, const char *root, const char *checker,
                         struct period period) {
    struct xml *xml = &sheet->dashboard->xml;
    ctest_sheet_begin(sheet);
    part_begin_site(sheet->dashboard, sheet->file.name, root, checker);
    part_moment(xml, "StartDateTime", "StartTestTime", period.start);
    xml_print(xml, "<TestList>\n");
    for (size_t i = 0; i < sheet->names.count; i++) {
        xml_element(xml, "Test", sheet->names.items[i]);
    }
    xml_print(xml, "</TestList>\n");
    ctest_sheet_end_head(sheet);
}

bool test_xml_write_end(struct ctest_sheet *sheet, struct period period, struct error *err) {
    part_elapsed(&sheet->dashboard->xml, "EndTestTime", period);
    part_end_site(sheet->dashboard);
    return ctest_sheet_finish(sheet, err);
}

bool test_xml_finish(struct ctest_sheet *sheet, struct period period, struct error *err) {
    test_xml_write_head(sheet, "Testing", NULL, period);
    return test_xml_write_end(sheet, period, err);
}
