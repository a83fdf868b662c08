#include "report/ctest/junit.h"

static const char *tally(struct ctest_junit *junit, const struct ctest_entry *entry) {
    junit->tests++;
    if (entry->verdict.outcome == CTEST_PASSED) {
        return "run";
    }
    if (entry->verdict.outcome == CTEST_DISABLED) {
        junit->disabled++;
        return "disabled";
    }
    junit->failures += entry->has_failed;
    junit->skipped += !entry->has_failed;
    return entry->has_failed ? "fail" : "notrun";
}

void ctest_junit_add(struct ctest_junit *junit, const struct ctest_entry *entry) {
    struct xml *xml = &junit->sheet.dashboard->xml;
    const char *name = entry->test->name;
    const char *status = tally(junit, entry);
    string_list labels = entry->result->labels;
    ctest_sheet_begin(&junit->sheet);
    xml_tag(xml, "testcase", ">\n", "name", name, "classname", name, "time",
            arena_format(entry->scratch, "%.6f", entry->result->usage.seconds), "status", status,
            NULL);
    if (entry->has_failed) {
        xml_tag(xml, "failure", "/>\n", "message", entry->verdict.status, NULL);
    } else if (strcmp(status, "notrun") == 0) {
        xml_tag(xml, "skipped", "/>\n", "message", entry->completion, NULL);
    }
    xml_print(xml, "<properties>");
    if (labels.count) {
        xml_tag(xml, "property", "/>", "name", "cmake_labels", "value",
                strings_join(entry->scratch, labels, ";"), NULL);
    }
    if (entry->result->is_batched) {
        xml_tag(xml, "property", "/>", "name", "batched", "value", "true", NULL);
    }
    xml_print(xml, "</properties>\n");
    ctest_sheet_write_output(&junit->sheet, entry, "system-out");
    xml_print(xml, "</testcase>\n");
    ctest_sheet_end_test(&junit->sheet, entry);
}

bool ctest_junit_finish(struct ctest_junit *junit, struct period period, struct error *err) {
    struct dashboard *dashboard = junit->sheet.dashboard;
    struct xml *xml = &dashboard->xml;
    const char *site = dashboard->run->build.site;
    time_t start = (time_t)period.start;
    struct tm fields = {0};
    char date[32];
    localtime_r(&start, &fields);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &fields);
    ctest_sheet_begin(&junit->sheet);
    part_begin(dashboard, junit->sheet.file.name);
    xml_tag(xml, "testsuite", "", "name", dashboard->build.name, NULL);
    xml_print(xml, "\n\ttests=\"%zu\"\n\tfailures=\"%zu\"\n\tdisabled=\"%zu\"\n\tskipped=\"%zu\"\n",
              junit->tests, junit->failures, junit->disabled, junit->skipped);
    xml_attribute(xml, "hostname", site ? site : "");
    xml_print(xml, "\n\ttime=\"%u\"\n\ttimestamp=\"%s\"\n\t>\n", (unsigned)period.seconds, date);
    ctest_sheet_end_head(&junit->sheet);
    xml_print(xml, "</testsuite>\n");
    return ctest_sheet_finish(&junit->sheet, err);
}
