/* The readers of what other programs print. */
#include "base/text.h"
#include "drivers/ci/diagnostics.h"
#include "drivers/ci/gcov_text.h"
#include "drivers/ci/update.h"
#include "fuzz.h"
#include "machine/gpu_tools.h"
#include "measure/checkers/finding_places.h"
#include "measure/checkers/findings.h"
#include "measure/usage/printed.h"

/* A failed build never reads as clean. */
void fuzz_diagnostics(const struct input *input) {
    struct stage stage = {0};
    struct diagnostics diagnostics = {.arena = input->arena,
                                      .stage = &stage,
                                      .source = "/source",
                                      .folder = "/source/build",
                                      .most_errors = 3,
                                      .most_warnings = 2};
    diagnostics_feed(&diagnostics, input->bytes);
    diagnostics_finish(&diagnostics, true);
    REQUIRE(stage.errors && stage.diagnostics.count <= 5);
}

static size_t count_findings(const struct input *input, enum findings_source source, size_t cut) {
    struct findings findings = {.arena = input->arena};
    findings_begin(&findings, source);
    findings_feed(&findings, (struct slice){input->bytes.data, cut});
    findings_feed(&findings, slice_from(input->bytes, cut));
    findings_end(&findings);
    size_t count = findings.count;
    REQUIRE(!count || findings_describe(&findings)[0]);
    findings_destroy(&findings);
    return count;
}

/* Where the text is cut into pieces makes no difference. */
static const char *choose_c_file(void *unused, const char *name) {
    (void)unused;
    return text_ends_with(name, ".c") ? name : NULL;
}

void fuzz_findings(const struct input *input) {
    finding_place_list places = finding_places(
        &(struct finding_place_reader){input->arena, choose_c_file, NULL}, input->bytes);
    for (size_t i = 0; i < places.count; i++) {
        REQUIRE(text_is_utf8(slice_of(places.items[i].text)) &&
                text_is_utf8(slice_of(places.items[i].stack)));
    }
    for (enum findings_source source = 0; source <= FINDINGS_COMPUTE_SANITIZER; source++) {
        REQUIRE(count_findings(input, source, 0) ==
                count_findings(input, source, input->bytes.length / 2));
    }
}

static const char *choose_source(void *context, const char *source) {
    (void)context;
    return source[0] == '/' ? NULL : "one file, since each may take 80 MB";
}

/* The input serves as the source too. */
void fuzz_gcov(const struct input *input) {
    struct coverage coverage = {0};
    gcov_text_read(&(struct gcov_reader){&coverage, choose_source, NULL}, input->bytes);
    for (size_t i = 0; i < coverage.files.count; i++) {
        struct coverage_file *file = coverage.files.items[i];
        for (struct slice rest = input->bytes, line; text_next_line(&rest, &line);) {
            LIST_PUSH(input->arena, &file->source,
                      arena_copy(input->arena, line.data, line.length));
        }
        size_t lines = coverage_lines(file, 0);
        gcov_text_exclude(file);
        REQUIRE(lines <= file->source.count && coverage_lines(file, 0) <= lines);
    }
    coverage_destroy(&coverage);
}

void fuzz_printed(const struct input *input) {
    struct printed_tag tag;
    for (struct slice rest = input->bytes; printed_next(&rest, &tag);) {
        REQUIRE(tag.whole.data[0] == '<' && tag.whole.data + tag.whole.length == rest.data);
        REQUIRE(tag.kind != PRINTED_MEASUREMENT || tag.name.length);
        REQUIRE(text_is_utf8(slice_of(printed_text(input->arena, tag.name))));
        REQUIRE(text_is_utf8(slice_of(printed_text(input->arena, tag.type))));
        REQUIRE(text_is_utf8(slice_of(printed_text(input->arena, tag.content))));
    }
}

void fuzz_gpu_listings(const struct input *input) {
    struct gpu_names found = gpu_tools_ask(NULL, input->arena, 1);
    REQUIRE(found.names.count || text_is_utf8(slice_of(found.why_none)));
    /* A GPU with no name would hide them all from the test that gets it. */
    REQUIRE(!strings_contain(found.names, ""));
}

void fuzz_git(const struct input *input) {
    struct project project = {.source = "/"};
    struct pipeline pipeline = {.arena = input->arena, .project = &project};
    const struct stage *stage = update_run(&pipeline, "/", true);
    for (size_t i = 0; i < stage->changed_files.count; i++) {
        const char *path = stage->changed_files.items[i].path;
        REQUIRE(path[0] && text_is_utf8(slice_of(path)));
    }
}
