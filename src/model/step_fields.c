/* The field tables of what a keeper is told of a test. None of it is stored. */
#include "model/fields.h"
#include "model/instruments.h"
#include "model/test.h"

#define FIELD_OWNER struct pattern
static const struct field pattern_fields[] = {
    {FIELD(STRING, NULL, source)},
    {FIELD(COUNT, NULL, dialect)},
    {FIELD(COUNT, NULL, role)},
    {FIELD(STRING, NULL, origin)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct expectation
static const struct field expectation_fields[] = {
    {FIELD(COUNT, NULL, exit_code)},
    {FIELD(SIGNAL, NULL, signal)},
    {FIELD(FLAG, NULL, has_skip_code)},
    {FIELD(COUNT, NULL, skip_code)},
    {FIELD(STRING, NULL, framework_skip)},
    {FIELD(COUNT, NULL, framework_skip_code)},
    {FIELD(FLAG, NULL, inverted)},
    {FIELD_LIST(STRUCT, NULL, patterns), .members = pattern_fields},
    {FIELD(STRING, NULL, origin)},
    {FIELD(FLAG, NULL, code_is_success)},
    {FIELD_LIST(STRING, NULL, code_names)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct budget
static const struct field budget_fields[] = {
    {FIELD(COUNT, NULL, metric)}, {FIELD(STRING, NULL, subject)}, {FIELD(FLAG, NULL, is_floor)},
    {FIELD(REAL, NULL, limit)},   {FIELD(STRING, NULL, origin)},  {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct value_pattern
const struct field value_pattern_fields[] = {
    {FIELD(STRING, NULL, name)},
    {FIELD(STRING, NULL, source)},
    {FIELD(STRING, NULL, unit)},
    {FIELD(STRING, NULL, better)},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct step
const struct field step_fields[] = {
    {FIELD(STRING, NULL, origin)},
    {FIELD(STRING, NULL, file)},
    {FIELD(SLICE, NULL, content)},
    {FIELD_LIST(STRING, NULL, launcher)},
    {FIELD_LIST(STRING, NULL, command)},
    {FIELD(COUNT, NULL, launcher_length)},
    {FIELD(COUNT, NULL, launcher_start)},
    {FIELD(STRING, NULL, folder)},
    {FIELD_LIST(STRING, NULL, environment)},
    {FIELD_LIST(STRING, NULL, required_files)},
    {FIELD_LIST(STRING, NULL, program_folders)},
    {FIELD(FLAG, NULL, uses_own_path)},
    {FIELD(COUNT, NULL, output)},
    {FIELD(STRUCT, NULL, expect), .members = expectation_fields},
    {FIELD(COUNT, NULL, times)},
    {FIELD(FLAG, NULL, times_gpu)},
    {FIELD_LIST(STRUCT, NULL, budgets), .members = budget_fields},
    {FIELD_LIST(STRUCT, NULL, values), .members = value_pattern_fields},
    {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct time_limit
const struct field time_limit_fields[] = {
    {FIELD(FLAG, NULL, is_set)},         {FIELD(SECONDS, NULL, seconds)},
    {FIELD(SECONDS, NULL, after_match)}, {FIELD(SIGNAL, NULL, signal)},
    {FIELD(SECONDS, NULL, grace)},       {0},
};

#undef FIELD_OWNER
#define FIELD_OWNER struct instrument_choice
const struct field instrument_choice_fields[] = {
    {FIELD(STRING, NULL, sanitizer)},
    {FIELD(STRING, NULL, memcheck)},
    {FIELD(STRING, NULL, profile)},
    {FIELD(STRING, NULL, counter)},
    {FIELD(FLAG, NULL, names_functions)},
    {FIELD(STRING, NULL, settings.program)},
    {FIELD(FLAG, NULL, settings.only_counts)},
    {FIELD_LIST(STRING, NULL, settings.options)},
    {FIELD_LIST(STRING, NULL, settings.sanitizer_options)},
    {0},
};
