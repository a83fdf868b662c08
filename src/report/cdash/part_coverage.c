/* Coverage.xml, and the CoverageLog files with each line's count. */
#include "base/path.h"
#include "report/cdash/content.h"
#include "store/coverage.h"

#include <inttypes.h>

enum {
    FILES_PER_LOG = 100
};

typedef LIST(struct covered_file) covered_list;

static void open_file(struct dashboard *dashboard, const char *path, const char *end) {
    xml_tag(&dashboard->xml, "File", end, "Name", path_name(path), "FullPath",
            dashboard_fit(dashboard, path_join(dashboard->arena, ".", path)), NULL);
}

static void write_percent(struct xml *xml, size_t covered, size_t lines) {
    xml_print(xml, "<PercentCoverage>%.2f</PercentCoverage>\n",
              lines ? 100.0 * (double)covered / (double)lines : 0.0);
}

static void write_summary(struct dashboard *dashboard, covered_list files, struct period period) {
    struct xml *xml = &dashboard->xml;
    struct covered_file total = {0};
    part_begin_site(dashboard, "Coverage.xml", "Coverage", NULL);
    part_moment(xml, "StartDateTime", "StartTime", period.start);
    for (size_t i = 0; i < files.count; i++) {
        const struct covered_file *file = &files.items[i];
        size_t covered = file->covered < file->lines ? file->covered : file->lines;
        open_file(dashboard, file->path,
                  file->lines ? " Covered=\"true\">\n" : " Covered=\"false\">\n");
        xml_number(xml, "LOCTested", covered);
        xml_number(xml, "LOCUnTested", file->lines - covered);
        write_percent(xml, covered, file->lines);
        /* ctest's measure, which is lenient with short files. */
        xml_print(xml, "<CoverageMetric>%.2f</CoverageMetric>\n</File>\n",
                  (double)(covered + 10) / (double)(file->lines + 10));
        total.covered += covered;
        total.lines += file->lines;
    }
    xml_number(xml, "LOCTested", total.covered);
    xml_number(xml, "LOCUntested", total.lines - total.covered);
    xml_number(xml, "LOC", total.lines);
    write_percent(xml, total.covered, total.lines);
    part_elapsed(xml, "EndTime", period);
    part_end_site(dashboard);
}

static void write_lines(struct dashboard *dashboard, const struct coverage_file *file) {
    struct xml *xml = &dashboard->xml;
    open_file(dashboard, file->path, ">\n<Report>\n");
    for (size_t i = 0; !i || i < file->source.count || i < file->counts.count; i++) {
        int64_t count = i < file->counts.count ? file->counts.items[i] : COVERAGE_NO_CODE;
        /* The schema has 32 bits for a count. */
        xml_print(xml, "<Line Number=\"%zu\" Count=\"%" PRId64 "\">", i,
                  count < INT32_MAX ? count : INT32_MAX);
        xml_text(xml, slice_of(i < file->source.count ? file->source.items[i] : ""));
        xml_print(xml, "</Line>\n");
    }
    xml_print(xml, "</Report>\n</File>\n");
}

static void write_log(struct dashboard *dashboard, const struct coverage *coverage, size_t first,
                      struct period period) {
    struct xml *xml = &dashboard->xml;
    part_begin_site(dashboard,
                    arena_format(dashboard->arena, "CoverageLog-%zu.xml", first / FILES_PER_LOG),
                    "CoverageLog", NULL);
    part_moment(xml, "StartDateTime", "StartTime", period.start);
    for (size_t i = first; i < coverage->files.count && i < first + FILES_PER_LOG; i++) {
        write_lines(dashboard, coverage->files.items[i]);
    }
    part_moment(xml, "EndDateTime", "EndTime", period.start + (uint64_t)(period.seconds + 0.5));
    part_end_site(dashboard);
}

static covered_list read_counts(struct dashboard *dashboard, struct coverage *coverage) {
    attachment_list stored = dashboard_attachments(dashboard, ATTACHMENT_COVERAGE);
    for (size_t i = 0; i < stored.count; i++) {
        struct error err;
        if (content_is_there(dashboard, &stored.items[i]) &&
            !coverage_read(coverage, stored.items[i].path, &err)) {
            dashboard_warn(dashboard, "line counts are missing: %s", err.message);
        }
    }
    coverage_sort(coverage);
    covered_list files = {0};
    for (size_t i = 0; i < coverage->files.count; i++) {
        LIST_PUSH(dashboard->arena, &files,
                  coverage_row(dashboard->arena, coverage->files.items[i]));
    }
    return files;
}

void part_write_coverage(struct dashboard *dashboard) {
    const struct stage *stage = dashboard_stage(dashboard, STAGE_COVERAGE);
    struct period period = dashboard_period(dashboard, stage);
    struct coverage coverage = {0};
    covered_list files = read_counts(dashboard, &coverage);
    if (!files.count && stage) {
        files = (covered_list){stage->covered_files.items, stage->covered_files.count};
    }
    if (stage && stage->is_lower_bound) {
        dashboard_warn(dashboard, "the coverage may be too low: adding up shards takes the "
                                  "coverage.jsonl in the folder of each run");
    }
    if (files.count) {
        write_summary(dashboard, files, period);
    }
    for (size_t first = 0; first < coverage.files.count; first += FILES_PER_LOG) {
        write_log(dashboard, &coverage, first, period);
    }
    coverage_destroy(&coverage);
}
