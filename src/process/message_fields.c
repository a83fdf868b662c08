/* The field tables of a job and of a message. */
#include "model/fields.h"
#include "process/channel.h"

#define FIELD_OWNER struct job_batch
static const struct field batch_fields[] = {
    {FIELD(STRING, NULL, framework)},         {FIELD_LIST(STRING, NULL, names)},
    {FIELD_LIST(STRING, NULL, output_names)}, {FIELD(STRING, NULL, records)},
    {FIELD(FLAG, NULL, has_ranks)},           {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct job
static const struct field job_fields[] = {
    {FIELD_LIST(STRUCT, NULL, steps), .members = step_fields},
    {FIELD(STRUCT, NULL, batch), .members = batch_fields},
    {FIELD_LIST(STRING, NULL, suite_environment)},
    {FIELD_LIST(STRING, NULL, run_environment)},
    {FIELD_LIST(STRING, NULL, node_environment)},
    {FIELD_LIST(STRING, NULL, wrapper)},
    {FIELD(STRUCT, NULL, limit), .members = time_limit_fields},
    {FIELD(STRUCT, NULL, instruments), .members = instrument_choice_fields},
    {FIELD_LIST(STRUCT, NULL, attachments), .members = attachment_fields},
    {FIELD_LIST(STRUCT, NULL, values), .members = value_pattern_fields},
    {FIELD(STRING, NULL, profiler)},
    {FIELD(FLAG, NULL, times_gpu)},
    {FIELD(FLAG, NULL, may_lack_gpu)},
    {FIELD(FLAG, NULL, spans_nodes)},
    {FIELD(FLAG, NULL, has_scratch)},
    {FIELD(FLAG, NULL, reads_tags)},
    {FIELD(FLAG, NULL, keeps_timeline)},
    {FIELD(FLAG, NULL, is_debugged)},
    {FIELD(REAL, NULL, crowding)},
    {FIELD_LIST(STRING, NULL, sharing_environment)},
    {FIELD(COUNT, NULL, cores)},
    {FIELD_LIST(STRING, NULL, core_variables)},
    {FIELD_LIST(WHOLE, NULL, cpus)},
    {FIELD(WHOLE, NULL, max_output)},
    {FIELD(STRING, NULL, output_folder)},
    {FIELD(STRING, NULL, output_name)},
    {FIELD(FLAG, NULL, keep_output)},
    {FIELD(FLAG, NULL, shows_progress)},
    {FIELD(FLAG, NULL, keeps_grace)},
    {FIELD(FLAG, NULL, on_terminal)},
    {FIELD(COUNT, NULL, group)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct message
static const struct field job_message_fields[] = {
    {FIELD(STRUCT, NULL, job), .members = job_fields},
    {0},
};

static const struct field result_message_fields[] = {
    {FIELD(STRUCT, NULL, result), .members = result_fields},
    {FIELD(FLAG, NULL, retires)},
    {0},
};

const struct field *message_fields(enum message_kind kind) {
    static const struct field none[] = {{0}};
    return kind == MESSAGE_JOB      ? job_message_fields
           : kind == MESSAGE_RESULT ? result_message_fields
                                    : none;
}
