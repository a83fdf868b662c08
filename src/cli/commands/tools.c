/* The commands that store nothing: `tare measure`, `init` and `doctor`. */
#include "cli/command.h"

static const struct option measure_options[] = {
    {.help = "Options"},
    {"--gpu", VALUE_NONE, NULL, "also give GPU time, and a table of kernels", option_set_flag,
     AT(policy.times_gpu), TOPIC_OTHER},
    {"--profiler", VALUE_REQUIRED, "NAME", COMMON_PROFILER_HELP, common_set_profiler,
     AT(policy.profiler), TOPIC_OTHER},
    {"--from", VALUE_REQUIRED, "FILE", "read a profiler's CSV; several add up", option_add_path,
     AT(profiles), TOPIC_OTHER},
    OPTION_JSON,
    OPTION_COLOUR,
};

/* Else tare would take the --json of `tare measure ./solver --json out` for its own. */
static bool come_last(string_list operands, string_list words) {
    return !operands.count ||
           strcmp(words.items[words.count - operands.count], operands.items[0]) == 0;
}

/** Leaves the command as the operands. */
static bool settle_measure(struct driver *driver, struct request *request, struct error *err) {
    string_list operands = request->operands;
    string_list command = request->project_words;
    string_list own = request->spelling.words;
    own.count -= command.count + request->spelling.has_dashes;
    if (request->profiles.count) {
        strings_extend(&driver->arena, &request->profiles, operands);
        return (!command.count && !request->policy.profiler) ||
               FAIL(err,
                    "--from reads files and runs nothing; leave out the command and --profiler");
    }
    request->operands = command.count ? command : operands;
    return (!command.count != !operands.count && come_last(operands, own)) ||
           FAIL(err, "give one command after --, as in `tare measure --gpu -- ./solver`, or "
                     "a profiler's CSV with --from");
}

const struct command COMMAND_MEASURE = {
    .name = "measure",
    .help = "give the time, memory and GPU time of one command",
    .usage = "Usage: tare measure [OPTIONS] -- COMMAND [ARG...]\n"
             "       tare measure [OPTIONS] --from FILE...\n"
             "\n"
             "Runs COMMAND, and gives the time, CPU time and peak memory of all its processes\n"
             "on standard error. The exit code is COMMAND's, 128+N if signal N ended it, or 2\n"
             "if it cannot be started, or succeeds without the GPU time that was asked for.\n"
             "\n"
             "With --from, gives the GPU time in the CSV files of nvprof, nsys, ncu, rocprof\n"
             "or rocprofv3, and exits with 2 if they have none.\n",
    .options = {measure_options, COUNT_OF(measure_options)},
    .settle = settle_measure,
    .drive = drive_measure,
};

static const struct option init_options[] = {
    {.help = "Options"},
    {"--tool", VALUE_REQUIRED, "PROGRAM", "what runs a header suite's tests, from FOLDER",
     option_set_path, AT(suites.tool), TOPIC_OTHER},
    {"--print", VALUE_NONE, NULL, "print the file instead of writing it", option_set_flag,
     AT(dry_run), TOPIC_OTHER},
};

static bool check_init(const struct request *request, struct error *err) {
    return (request->operands.count <= 1 && !request->spelling.has_dashes) ||
           FAIL(err, "`tare init` takes one folder");
}

const struct command COMMAND_INIT = {
    .name = "init",
    .help = "write a short tare.lua that fits a folder",
    .usage = "Usage: tare init [OPTIONS] [FOLDER]\n"
             "\n"
             "Writes a short tare.lua for what FOLDER holds: a CMake project, Gherkin features,\n"
             "a header suite, scripts named tests/test*, or a Makefile's check or test. The\n"
             "default is \".\". It never replaces a file.\n",
    .options = {init_options, COUNT_OF(init_options)},
    .check = check_init,
    .drive = drive_init,
};

static const struct option doctor_options[] = {{.help = "Options"}, OPTION_JSON, OPTION_COLOUR};

static bool check_doctor(const struct request *request, struct error *err) {
    return (!request->operands.count && !request->spelling.has_dashes) ||
           FAIL(err, "`tare doctor` looks at this machine, and takes no path");
}

const struct command COMMAND_DOCTOR = {
    .name = "doctor",
    .help = "say what tare can use on this machine, and what is missing",
    .usage = "Usage: tare doctor [OPTIONS]\n"
             "\n"
             "Says which of the things that tare can use are on this machine, and what each\n"
             "missing one would add. tare needs none of them, so the exit code is still 0.\n",
    .options = {doctor_options, COUNT_OF(doctor_options)},
    .check = check_doctor,
    .drive = drive_doctor,
};
