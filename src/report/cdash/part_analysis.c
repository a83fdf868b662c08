/* DynamicAnalysis.xml: what a sanitizer or a memory checker found. */
#include "report/cdash/excerpt.h"
#include "report/cdash/part_tests.h"

#include <stdio.h>

const char *part_checker_name(const char *word) {
    static const char *const names[][2] = {
        {"address", "AddressSanitizer"},
        {"thread", "ThreadSanitizer"},
        {"undefined", "UndefinedBehaviorSanitizer"},
        {"leak", "LeakSanitizer"},
        {"memory", "MemorySanitizer"},
        {"valgrind", "Valgrind"},
        {"compute-sanitizer", "CudaSanitizer"},
    };
    /* CDash takes one name, also for several sanitizers. */
    char first[32];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(word, ","), word);
    const char *const *row = ROW_NAMED(names, first);
    return row ? row[1] : word;
}

void part_write_defects(struct dashboard *dashboard, defect_list defects) {
    struct xml *xml = &dashboard->xml;
    for (size_t i = 0; i < defects.count; i++) {
        xml_tag(xml, "Defect", ">", "type", dashboard_fit(dashboard, defects.items[i].kind), NULL);
        size_t count = defects.items[i].count;
        xml_print(xml, "%zu</Defect>\n", count < INT32_MAX ? count : INT32_MAX);
    }
    xml_print(xml, "</Results>\n");
}

static void write_findings(struct dashboard *dashboard, struct arena *arena,
                           const struct result *result) {
    struct xml *xml = &dashboard->xml;
    part_open_test(dashboard, arena, result, COLUMN_NAME);
    part_write_defects(dashboard, result->defects);
    struct excerpt log;
    excerpt_start(&log, dashboard->most_failed_output);
    for (size_t i = 0; i < result->attachments.count; i++) {
        const struct attachment *file = &result->attachments.items[i];
        if (file->role == ATTACHMENT_FINDINGS && content_is_there(dashboard, file)) {
            excerpt_add_file(&log, dashboard, file);
        }
    }
    if (!log.length && result->defects.count) {
        excerpt_add(&log, result->output);
    }
    excerpt_finish(&log, xml, "Log", true);
    part_close_test(dashboard, result);
}

void part_write_defect_list(struct dashboard *dashboard, result_list tests) {
    string_list kinds = {0};
    for (size_t i = 0; i < tests.count; i++) {
        for (size_t j = 0; j < tests.items[i]->defects.count; j++) {
            LIST_PUSH(dashboard->arena, &kinds, tests.items[i]->defects.items[j].kind);
        }
    }
    strings_sort_unique(&kinds);
    xml_print(&dashboard->xml, "<DefectList>\n");
    for (size_t i = 0; i < kinds.count; i++) {
        xml_tag(&dashboard->xml, "Defect", "/>\n", "Type", dashboard_fit(dashboard, kinds.items[i]),
                NULL);
    }
    xml_print(&dashboard->xml, "</DefectList>\n");
}

void part_write_analysis(struct dashboard *dashboard) {
    result_list tests = {dashboard->tests.items, dashboard->recording->tests.count};
    if (!dashboard->run->checker || !tests.count) {
        return;
    }
    struct xml *xml = &dashboard->xml;
    struct period period = dashboard_period(dashboard, dashboard_stage(dashboard, STAGE_TEST));
    part_begin_site(dashboard, "DynamicAnalysis.xml", "DynamicAnalysis",
                    part_checker_name(dashboard->run->checker));
    part_moment(xml, "StartDateTime", "StartTestTime", period.start);
    part_write_each(dashboard, tests, write_findings);
    part_write_defect_list(dashboard, tests);
    part_elapsed(xml, "EndTestTime", period);
    part_end_site(dashboard);
}
