#include "report/ctest/analysis.h"

#include "os/file.h"
#include "report/cdash/part_tests.h"
#include "report/ctest/listing.h"
#include "report/ctest/test_xml.h"

struct flawed_test {
    size_t ordinal; /**< From 1, as the tests ended. */
    size_t position;
    size_t defects;
};

/** Where ctest has another name for a kind of defect than tare. */
static const char *name_of(const struct ctest_analysis *analysis, const char *kind) {
    static const char *const of_valgrind[][2] = {
        {"Invalid Pointer Read", "Uninitialized Memory Read"},
        {"Invalid Pointer Write", "IPW"},
        {"Freeing Invalid Memory", "FIM"},
    };
    const char *const *row =
        strcmp(analysis->checker, "valgrind") == 0 ? ROW_NAMED(of_valgrind, kind) : NULL;
    return row ? row[1] : kind;
}

static void tally(struct arena *arena, defect_list *defects, const char *kind, size_t count) {
    for (size_t i = 0; i < defects->count; i++) {
        if (strcmp(defects->items[i].kind, kind) == 0) {
            defects->items[i].count += count;
            return;
        }
    }
    LIST_PUSH(arena, defects, (struct defect){arena_string(arena, kind), count});
}

static const struct attachment *find_findings(const struct result *result) {
    for (size_t i = 0; i < result->attachments.count; i++) {
        if (result->attachments.items[i].role == ATTACHMENT_FINDINGS) {
            return &result->attachments.items[i];
        }
    }
    return NULL;
}

static const char *log_path(struct arena *arena, const struct ctest_plan *plan,
                            const char *number) {
    return arena_format(arena, "%s/Testing/Temporary/MemoryChecker.%s.log", plan->folder, number);
}

static void write_test(struct ctest_analysis *analysis, const struct ctest_entry *entry,
                       defect_list defects) {
    struct ctest_sheet *sheet = &analysis->sheet;
    struct xml *xml = &sheet->dashboard->xml;
    const struct attachment *findings = find_findings(entry->result);
    test_xml_open_test(sheet, entry);
    part_write_defects(sheet->dashboard, defects);
    struct excerpt log;
    ctest_sheet_start_excerpt(sheet, &log, entry->result, false);
    if (findings) {
        excerpt_add_file(&log, sheet->dashboard, findings);
    } else {
        excerpt_add_output(&log, sheet->dashboard, entry->result);
        excerpt_add(&log, slice_of(entry->message));
    }
    excerpt_finish(&log, xml, "Log", sheet->packs);
    part_close_test(sheet->dashboard, entry->result);
    ctest_sheet_end_test(sheet, entry);
}

bool ctest_analysis_add(struct ctest_analysis *analysis, const struct ctest_entry *entry,
                        struct error *err) {
    struct arena *arena = analysis->sheet.dashboard->arena;
    const struct result *result = entry->result;
    defect_list defects = {0};
    size_t count = 0;
    test_xml_list(&analysis->sheet, entry);
    for (size_t i = 0; i < result->defects.count; i++) {
        struct defect defect = result->defects.items[i];
        tally(entry->scratch, &defects, name_of(analysis, defect.kind), defect.count);
        tally(arena, &analysis->totals, name_of(analysis, defect.kind), defect.count);
        count += defect.count;
    }
    if (count) {
        LIST_PUSH(arena, &analysis->flawed,
                  (struct flawed_test){analysis->sheet.names.count, result->position, count});
    }
    if (count || entry->verdict.outcome != CTEST_PASSED) {
        write_test(analysis, entry, defects);
    }
    const struct attachment *findings = find_findings(result);
    const char *path = log_path(entry->scratch, analysis->plan,
                                arena_format(entry->scratch, "%zu", entry->number));
    return findings ? file_copy(findings->path, path, err)
                    : !entry->was_started || file_write(path, slice_of(""), err);
}

void ctest_analysis_print(const struct ctest_analysis *analysis, struct ctest_console *console) {
    struct arena *arena = analysis->sheet.dashboard->arena;
    const struct ctest_plan *plan = analysis->plan;
    size_t width = ctest_listing_name_width(plan) + 3;
    const char *dots = memset(arena_alloc(arena, width + 1), '.', width);
    ctest_console_print(console, INK_PLAIN, "-- Processing memory checking output:\n");
    for (size_t i = 0; i < analysis->flawed.count; i++) {
        struct flawed_test test = analysis->flawed.items[i];
        const char *name = plan->tests.items[test.position]->name;
        ctest_console_print(console, INK_PLAIN, "%zu/%zu MemCheck: #%zu: %s %s   Defects: %zu\n",
                            test.ordinal, analysis->sheet.names.count,
                            ctest_plan_number(plan, test.position), name, dots + strlen(name),
                            test.defects);
    }
    ctest_console_print(console, INK_PLAIN,
                        "MemCheck log files can be found here: (<#> corresponds to test number)\n"
                        "%s\nMemory checking results:\n",
                        log_path(arena, plan, "<#>"));
    for (size_t i = 0; i < analysis->totals.count; i++) {
        struct defect total = analysis->totals.items[i];
        ctest_console_print(console, INK_PLAIN, "%s - %zu\n", total.kind, total.count);
    }
}

bool ctest_analysis_finish(struct ctest_analysis *analysis, struct period period,
                           struct error *err) {
    struct dashboard *dashboard = analysis->sheet.dashboard;
    const struct result all = {.defects = analysis->totals};
    test_xml_write_head(&analysis->sheet, "DynamicAnalysis", part_checker_name(analysis->checker),
                        period);
    part_write_defect_list(dashboard, (result_list){(const struct result *[]){&all}, 1});
    return test_xml_write_end(&analysis->sheet, period, err);
}
