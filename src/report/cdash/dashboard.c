#include "report/cdash/dashboard.h"

#include "base/path.h"
#include "base/text.h"
#include "model/suite_path.h"
#include "os/interrupt.h"
#include "report/cdash/excerpt.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_PASSED_OUTPUT = 10240,
    USUAL_FAILED_OUTPUT = 1 << 20,
};

static const char *either(const char *one, const char *other) {
    return one && *one ? one : other;
}

static uint64_t start_of(const struct run *run) {
    struct tm fields = {0};
    bool known = run->started && strptime(run->started, "%Y-%m-%dT%H:%M:%S", &fields);
    time_t start = known ? timegm(&fields) : -1;
    return (uint64_t)(start >= 0 ? start : time(NULL));
}

/** For a run without a build: its branch, and its name or its first suite's. */
static const char *name_of(struct arena *arena, const struct run *run) {
    const char *suite =
        run->suites.count ? path_name(suite_path(arena, run->suites.items[0])) : NULL;
    const char *name = either(run->name, either(suite, "tests"));
    return run->branch ? arena_format(arena, "%s-%s", run->branch, name) : name;
}

/** CDash replaces a build by the next of its name and stamp, so each lone shard needs its own. */
static const char *name_shard(struct arena *arena, const char *name, const char *shard) {
    const char *slash = shard ? strchr(shard, '/') : NULL;
    if (!slash || strcmp(shard, "1/1") == 0) {
        return name;
    }
    return arena_format(arena, "%s-shard-%.*s-of-%s", name, (int)(slash - shard), shard, slash + 1);
}

static bool settle_stamp(struct dashboard *dashboard, struct error *err) {
    const char *group = dashboard->request->group;
    struct build *build = &dashboard->build;
    if (!build->stamp || (group && !cdash_stamp_has_group(build->stamp, group))) {
        build->stamp =
            cdash_stamp(dashboard->arena, (time_t)dashboard->started, group,
                        either(dashboard->request->nightly_start, build->nightly_start), err);
    }
    return build->stamp != NULL;
}

/** A flag's size is taken as it is, and a tree's only up to what CDash can parse. */
static uint64_t choose_size(uint64_t of_flag, uint64_t of_tree, uint64_t usual) {
    of_tree = of_tree < EXCERPT_LARGEST ? of_tree : EXCERPT_LARGEST;
    return of_flag ? of_flag : of_tree ? of_tree : usual;
}

bool dashboard_open(struct dashboard *dashboard, struct arena *arena,
                    const struct recording *recording, const struct cdash_request *request,
                    struct error *err) {
    const struct run *run = &recording->run;
    *dashboard = (struct dashboard){.arena = arena,
                                    .recording = recording,
                                    .run = run,
                                    .request = request,
                                    .build = run->build,
                                    .started = start_of(run)};
    xml_init(&dashboard->xml);
    struct build *build = &dashboard->build;
    const struct dashboard_settings *asked = &run->dashboard;
    const char *site = either(build->site ? NULL : getenv("CTEST_SITE"), asked->site);
    build->site =
        either(request->site, either(site, either(build->site, either(run->host, "unknown"))));
    const char *name = either(asked->build_name, either(build->name, name_of(arena, run)));
    build->name = either(request->build_name, name_shard(arena, name, run->shard));
    build->most_passed_output = choose_size(
        request->most_passed_output ? request->most_passed_output : build->most_passed_output,
        asked->most_passed_output, USUAL_PASSED_OUTPUT);
    dashboard->most_failed_output =
        choose_size(request->most_failed_output, asked->most_failed_output, USUAL_FAILED_OUTPUT);
    const char **texts[] = {
        &build->site,   &build->name,    &build->compiler, &build->compiler_version,
        &build->system, &build->release, &build->machine};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = dashboard_fit(dashboard, *texts[i]);
    }
    const char *change = either(request->change_id, asked->change_id);
    dashboard->change_id = change;
    return (column_fit(arena, change, COLUMN_CHANGE_ID) == change ||
            FAIL(err, "the change id %s is longer than CDash's limit of %d bytes", change,
                 COLUMN_CHANGE_ID)) &&
           settle_stamp(dashboard, err);
}

bool dashboard_write(struct dashboard *dashboard, struct error *err) {
    failures_collect(dashboard);
    if (!part_check_tests(dashboard, err)) {
        return false;
    }
    part_write_update(dashboard);
    size_t update = dashboard->parts.count;
    part_write_configure(dashboard);
    part_write_build(dashboard);
    part_write_tests(dashboard);
    part_write_coverage(dashboard);
    part_write_analysis(dashboard);
    size_t upload = dashboard->parts.count;
    part_write_upload(dashboard);
    /* The builds of subprojects are never finished, and go only with their parent, which takes a
     * first file that names none of them. */
    string_list subprojects = dashboard->run->dashboard.subprojects;
    bool leads = subprojects.count && !update && upload;
    if (leads) {
        strings_format(dashboard->arena, &dashboard->remarks, "subprojects: %s",
                       strings_join(dashboard->arena, subprojects, ", "));
    }
    /* The notes are written last, since they tell of uploads that are gone. */
    size_t notes = dashboard->parts.count;
    part_write_notes(dashboard);
    if (dashboard->parts.count > notes) {
        struct part *parts = dashboard->parts.items;
        struct part moved = parts[notes];
        size_t place = leads ? 0 : upload;
        memmove(parts + place + 1, parts + place, (notes - place) * sizeof *parts);
        parts[place] = moved;
    }
    const struct spool *spool = &dashboard->xml.spool;
    errno = spool->error;
    return (!interrupt_signal() || FAIL(err, "interrupted before anything was sent")) &&
           (!spool->error ||
            FAIL_ERRNO(err, "cannot write the XML to a temporary file in %s", spool->folder)) &&
           (dashboard->parts.count || FAIL(err, "the run has no stage and no test to submit"));
}

void dashboard_write_done(struct dashboard *dashboard, const char *build_id) {
    struct xml *xml = &dashboard->xml;
    part_begin(dashboard, "Done.xml");
    xml_print(xml, "<Done>\n");
    xml_element(xml, "buildId", build_id);
    xml_number(xml, "time", (uint64_t)time(NULL));
    xml_print(xml, "</Done>\n");
    part_end(dashboard);
}

void dashboard_destroy(struct dashboard *dashboard) {
    xml_destroy(&dashboard->xml);
}

const char *dashboard_fit(const struct dashboard *dashboard, const char *text) {
    return column_fit(dashboard->arena, text, COLUMN_NAME);
}

void dashboard_warn(struct dashboard *dashboard, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_FORMAT_ARGUMENTS(&text, format);
    const char *remark = buffer_finish(&text, dashboard->arena);
    LIST_PUSH(dashboard->arena, &dashboard->remarks, remark);
    if (dashboard->request->note) {
        dashboard->request->note(dashboard->request->context, remark);
    }
}

const struct stage *dashboard_stage(const struct dashboard *dashboard, enum stage_kind kind) {
    const struct stage *stage = stages_find(dashboard->run->stages, kind);
    bool started =
        stage && (stage->result.usage.measured ||
                  (stage->result.status != STATUS_NOT_RUN && stage->result.status != STATUS_SKIP));
    return started ? stage : NULL;
}

struct period dashboard_period(const struct dashboard *dashboard, const struct stage *stage) {
    return (struct period){stage && stage->started ? stage->started : dashboard->started,
                           stage ? stage->result.usage.seconds : dashboard->run->seconds};
}

attachment_list dashboard_attachments(const struct dashboard *dashboard,
                                      enum attachment_role role) {
    attachment_list found = {0};
    stage_list stages = dashboard->run->stages;
    for (size_t i = 0; i < stages.count + dashboard->tests.count; i++) {
        const struct result *result =
            i < stages.count ? &stages.items[i]->result : dashboard->tests.items[i - stages.count];
        for (size_t j = 0; j < result->attachments.count; j++) {
            if (result->attachments.items[j].role == role) {
                LIST_PUSH(dashboard->arena, &found, result->attachments.items[j]);
            }
        }
    }
    return found;
}

void part_begin(struct dashboard *dashboard, const char *name) {
    LIST_PUSH(dashboard->arena, &dashboard->parts,
              (struct part){.name = name, .start = dashboard->xml.spool.length});
    xml_print(&dashboard->xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
}

void part_end(struct dashboard *dashboard) {
    dashboard->parts.items[dashboard->parts.count - 1].end = dashboard->xml.spool.length;
}

void part_begin_site(struct dashboard *dashboard, const char *name, const char *root,
                     const char *checker) {
    struct xml *xml = &dashboard->xml;
    const struct build *build = &dashboard->build;
    part_begin(dashboard, name);
    xml_tag(xml, "Site", "", "BuildName", build->name, "BuildStamp", build->stamp, "Name",
            build->site, "Generator", "tare-" TARE_VERSION, "CompilerName", build->compiler,
            "CompilerVersion", build->compiler_version, "OSName", build->system, "Hostname",
            dashboard->run->host, "OSRelease", build->release, "OSPlatform", build->machine,
            "ChangeId", dashboard->change_id, NULL);
    if (build->cpus) {
        xml_print(xml, " NumberOfLogicalCPU=\"%zu\"", build->cpus);
    }
    if (build->memory) {
        xml_print(xml, " TotalPhysicalMemory=\"%" PRIu64 "\"", build->memory >> 20);
    }
    xml_print(xml, ">\n");
    string_list subprojects = dashboard->run->dashboard.subprojects;
    bool is_split =
        strings_contain(STRINGS("Configure", "Build", "Testing", "DynamicAnalysis"), root);
    for (size_t i = 0; is_split && i < subprojects.count; i++) {
        const char *label = dashboard_fit(dashboard, subprojects.items[i]);
        xml_tag(xml, "Subproject", ">\n", "name", label, NULL);
        xml_element(xml, "Label", label);
        xml_print(xml, "</Subproject>\n");
    }
    xml_tag(xml, root, ">\n", "Checker", column_fit(dashboard->arena, checker, COLUMN_CHECKER),
            NULL);
    dashboard->root = root;
}

void part_end_site(struct dashboard *dashboard) {
    xml_print(&dashboard->xml, "</%s>\n</Site>\n", dashboard->root);
    part_end(dashboard);
}

void part_date(struct xml *xml, const char *name, uint64_t moment) {
    time_t seconds = (time_t)moment;
    struct tm fields = {0};
    char text[64];
    gmtime_r(&seconds, &fields);
    strftime(text, sizeof text, "%b %d %H:%M UTC", &fields);
    xml_element(xml, name, text);
}

void part_moment(struct xml *xml, const char *date_name, const char *time_name, uint64_t moment) {
    part_date(xml, date_name, moment);
    xml_number(xml, time_name, moment);
}

void part_elapsed(struct xml *xml, const char *time_name, struct period period) {
    part_moment(xml, "EndDateTime", time_name, period.start + (uint64_t)(period.seconds + 0.5));
    xml_print(xml, "<ElapsedMinutes>%.2f</ElapsedMinutes>\n", period.seconds / 60);
}
