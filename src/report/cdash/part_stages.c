/* Update.xml, Configure.xml and Build.xml. */
#include "base/path.h"
#include "base/text.h"
#include "report/cdash/excerpt.h"
#include "report/quote.h"

enum {
    ERROR_CONTEXT = 4096
};

/* A SHA-256 is too long, but its start names the same commit. */
static void write_revision(struct xml *xml, const char *name, const char *revision) {
    xml_print(xml, "<%s>", name);
    xml_text(xml, text_head(slice_of(revision ? revision : ""), COLUMN_REVISION));
    xml_print(xml, "</%s>\n", name);
}

static void write_changed_file(struct dashboard *dashboard, const struct stage *stage,
                               const struct changed_file *file) {
    struct xml *xml = &dashboard->xml;
    const char *name = path_name(file->path);
    size_t length = name > file->path ? (size_t)(name - file->path) - 1 : 0;
    const char *folder = arena_copy(dashboard->arena, file->path, length);
    const char *kind = file->revision ? "Updated" : "Modified";
    const char *prior = stage->prior_revision ? stage->prior_revision : stage->revision;
    xml_print(xml, "<Directory>\n");
    xml_element(xml, "Name", dashboard_fit(dashboard, folder));
    xml_print(xml, "<%s>\n", kind);
    xml_element(xml, "File", name);
    xml_element(xml, "Directory", folder);
    xml_element(xml, "FullName", dashboard_fit(dashboard, file->path));
    xml_element(xml, "CheckinDate", file->date);
    xml_element(xml, "Author", file->revision ? dashboard_fit(dashboard, file->author) : "Unknown");
    xml_element(xml, "Email", dashboard_fit(dashboard, file->email));
    xml_element(xml, "Log", file->revision ? file->subject : "Locally modified file");
    write_revision(xml, "Revision", file->revision ? file->revision : "Unknown");
    write_revision(xml, "PriorRevision", prior);
    xml_print(xml, "</%s>\n</Directory>\n", kind);
}

void part_write_update(struct dashboard *dashboard) {
    const struct stage *stage = dashboard_stage(dashboard, STAGE_UPDATE);
    if (!stage) {
        return;
    }
    struct xml *xml = &dashboard->xml;
    struct period period = dashboard_period(dashboard, stage);
    part_begin(dashboard, "Update.xml");
    xml_print(xml, "<Update mode=\"Client\" Generator=\"tare-" TARE_VERSION "\">\n");
    xml_element(xml, "Site", dashboard->build.site);
    xml_element(xml, "BuildName", dashboard->build.name);
    xml_element(xml, "BuildStamp", dashboard->build.stamp);
    part_moment(xml, "StartDateTime", "StartTime", period.start);
    xml_command(xml, "UpdateCommand", stage->result.command);
    xml_element(xml, "UpdateType", "GIT");
    if (stage->revision) {
        write_revision(xml, "Revision", stage->revision);
    }
    if (stage->prior_revision) {
        write_revision(xml, "PriorRevision", stage->prior_revision);
    }
    for (size_t i = 0; i < stage->changed_files.count && i < COLUMN_COUNT; i++) {
        write_changed_file(dashboard, stage, &stage->changed_files.items[i]);
    }
    part_elapsed(xml, "EndTime", period);
    xml_element(xml, "UpdateReturnStatus",
                status_fails(stage->result.status) ? quote_reason(&stage->result) : NULL);
    xml_print(xml, "</Update>\n");
    part_end(dashboard);
}

void part_write_configure(struct dashboard *dashboard) {
    const struct stage *stage = dashboard_stage(dashboard, STAGE_CONFIGURE);
    if (!stage) {
        return;
    }
    struct xml *xml = &dashboard->xml;
    const struct result *result = &stage->result;
    struct period period = dashboard_period(dashboard, stage);
    bool failed = status_fails(result->status);
    part_begin_site(dashboard, "Configure.xml", "Configure", NULL);
    part_moment(xml, "StartDateTime", "StartConfigureTime", period.start);
    xml_command(xml, "ConfigureCommand", result->command);
    struct excerpt log;
    excerpt_start(&log, EXCERPT_LARGEST);
    excerpt_add_output(&log, dashboard, result);
    if (failed) {
        excerpt_add(&log, slice_of(arena_format(dashboard->arena, "tare: configuring failed: %s\n",
                                                quote_reason(&stage->result))));
    }
    excerpt_finish(&log, xml, "Log", false);
    xml_number(xml, "ConfigureStatus",
               failed && result->exit_code > 0 ? (uint64_t)result->exit_code : failed);
    part_elapsed(xml, "EndConfigureTime", period);
    part_end_site(dashboard);
}

static void write_diagnostic(struct dashboard *dashboard, const struct diagnostic *diagnostic) {
    struct xml *xml = &dashboard->xml;
    const char *kind = diagnostic->is_error ? "Error" : "Warning";
    xml_print(xml, "<%s>\n", kind);
    xml_number(xml, "BuildLogLine", diagnostic->log_line);
    xml_element(xml, "Text", diagnostic->text);
    if (diagnostic->file) {
        xml_element(xml, "SourceFile", dashboard_fit(dashboard, diagnostic->file));
    }
    if (diagnostic->line) {
        xml_number(xml, "SourceLineNumber", diagnostic->line);
    }
    xml_element(xml, "PreContext", diagnostic->before);
    xml_element(xml, "PostContext", diagnostic->after);
    xml_print(xml, "<RepeatCount>0</RepeatCount>\n</%s>\n", kind);
}

/** CDash counts errors, and knows no exit code: a build that failed without one must get one. */
static void write_failure(struct dashboard *dashboard, const struct stage *stage) {
    struct slice output = stage->result.output;
    output = slice_from(output, output.length > ERROR_CONTEXT ? output.length - ERROR_CONTEXT : 0);
    struct diagnostic failure = {
        .is_error = true,
        .log_line = 1,
        .text = arena_format(dashboard->arena, "tare: the build failed: %s",
                             quote_reason(&stage->result)),
        .before = output.length ? arena_copy(dashboard->arena, output.data, output.length) : NULL,
    };
    write_diagnostic(dashboard, &failure);
}

void part_write_build(struct dashboard *dashboard) {
    const struct stage *stage = dashboard_stage(dashboard, STAGE_BUILD);
    if (!stage) {
        return;
    }
    struct xml *xml = &dashboard->xml;
    struct period period = dashboard_period(dashboard, stage);
    part_begin_site(dashboard, "Build.xml", "Build", NULL);
    part_moment(xml, "StartDateTime", "StartBuildTime", period.start);
    xml_command(xml, "BuildCommand", stage->result.command);
    size_t errors = 0;
    size_t warnings = 0;
    for (size_t i = 0; i < stage->diagnostics.count; i++) {
        size_t *count = stage->diagnostics.items[i].is_error ? &errors : &warnings;
        if (*count < COLUMN_COUNT) {
            write_diagnostic(dashboard, &stage->diagnostics.items[i]);
            ++*count;
        }
    }
    if (!errors && status_fails(stage->result.status)) {
        write_failure(dashboard, stage);
    }
    if (stage->errors + stage->warnings > errors + warnings) {
        strings_format(dashboard->arena, &dashboard->remarks,
                       "of the build's errors (%zu) and warnings (%zu), %zu are listed",
                       stage->errors, stage->warnings, errors + warnings);
    }
    part_elapsed(xml, "EndBuildTime", period);
    part_end_site(dashboard);
}
