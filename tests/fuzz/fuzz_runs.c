/* Feeds any bytes to the readers of logs, JSON reports and pickles, and what they accept to all
 * that takes a run: merging, comparing, and the reports. The JSON that comes out must read back. */
#include "fuzz.h"
#include "os/file.h"
#include "report/reports.h"
#include "store/load.h"
#include "store/merge.h"
#include "store/record.h"
#include "store/record_reader.h"

#include <fcntl.h>
#include <unistd.h>

static void check_written_back(const struct result *result) {
    struct buffer text = {0};
    buffer_put(&text, '{');
    record_result(&text, result, RECORD_WHOLE_PATHS);
    buffer_put(&text, '}');
    json_error_t syntax;
    json_t *object = record_parse(buffer_slice(&text), &syntax);
    struct arena arena = {0};
    struct error err;
    struct record_reader reader = record_reader_for(&arena, object, &err);
    struct result again;
    record_read_result(&reader, true, &again);
    REQUIRE(reader.ok && again.status == result->status && strcmp(again.id, result->id) == 0);
    json_decref(object);
    arena_destroy(&arena);
    buffer_destroy(&text);
}

static void replay(struct recording *recording) {
    struct report_choice choice = {.verbosity = VERBOSITY_VERBOSE};
    struct reports reports = {0};
    struct stream stream = {0};
    struct error err;
    for (size_t row = 0; row < reports_table().count; row++) {
        bool reads_no_store = reports_table().items[row]->scope == REPORT_OF_RUN;
        choice.files[row] = row == REPORT_JSON || reads_no_store ? "/dev/null" : NULL;
    }
    REQUIRE(reports_open(&reports, &choice, NULL, &err));
    screen_init(&reports.context.screen, open("/dev/null", O_WRONLY | O_CLOEXEC), COLOUR_NEVER);
    reports_listen(&reports, &stream);
    recording->run.folder = file_temporary_folder();
    recording_replay(recording, &stream);
    stream_emit(&stream, (struct event){.kind = EVENT_RUN_FINISHED});
    REQUIRE(!stream.broken && run_results(&stream.run) == recording->tests.count);
    stream_destroy(&stream);
    close(reports.context.screen.fd);
    reports_close(&reports);
}

void fuzz_runs(const struct input *input) {
    outside_set(NULL); /* A report would open the files that a result names. */
    struct buffer bytes = {0};
    struct recording twins[2] = {{.with_output = true}};
    buffer_append(&bytes, input->bytes.data, input->bytes.length);
    if (load_bytes(&bytes, "input", &twins[0], input->err)) {
        for (size_t i = 0; i < twins[0].tests.count; i++) {
            check_written_back(twins[0].tests.items[i]->result);
        }
        replay(&twins[0]);
        twins[1] = twins[0];
        struct recording merged = {0};
        merge_runs(twins, 2, &merged);
        replay(&merged);
        struct run_diff comparison = compare_runs(&merged.arena, &twins[0], &merged);
        REQUIRE(!comparison.missing.count && !comparison.added.count);
        for (size_t i = 0; i < comparison.changes[CHANGE_BROKE].count; i++) {
            REQUIRE(comparison.changes[CHANGE_BROKE].items[i].old->status == STATUS_NOT_RUN);
        }
        recording_destroy(&merged);
    }
    recording_destroy(&twins[0]);
    buffer_destroy(&bytes);
}
