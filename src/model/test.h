/* A test is data: steps to take, what to expect of each, and what the test needs. The readers in
 * suites/ make tests, plan/ orders them, and keepers run their steps. */
#pragma once

#include "base/list.h"
#include "base/regex.h"
#include "base/slice.h"
#include "model/attachment.h"
#include "model/budget.h"
#include "model/value.h"

enum pattern_role {
    PATTERN_REQUIRED, /**< Each must match, and the exit code still counts. */
    PATTERN_PASS,     /**< One must match, and then the exit code does not count. */
    PATTERN_FAIL,     /**< None may match. */
    PATTERN_SKIP,     /**< A match skips the test. */
    PATTERN_RESTART,  /**< A match restarts the clock, with the limit `after_match`. */
};

struct pattern {
    const char *source;
    enum regex_dialect dialect;
    enum pattern_role role;
    const char *origin; /**< See `struct step`. */
};

typedef LIST(struct pattern) pattern_list;

/** A zeroed expectation asks for exit code 0 and nothing else. */
struct expectation {
    int exit_code;
    int signal; /**< If not 0, the program must die of this signal instead. */
    bool has_skip_code;
    int skip_code;
    /** A skip pattern of tare's own, in Python's dialect; or NULL. Unlike the user's, it hides no
     *  failure: it counts only with that exit code, and if no fail pattern matches. */
    const char *framework_skip;
    int framework_skip_code;
    bool inverted; /**< Swaps pass and fail, where the program exited by itself. */
    pattern_list patterns;
    const char *origin;     /**< Of the exit code; see `struct step`. */
    bool code_is_success;   /**< The exit code makes it a pass, not an expected failure. */
    string_list code_names; /**< What to call each exit code in a reason, by index. */
};

enum output_mode {
    /** Both streams as one. Patterns see whole lines, each ended by a single LF. */
    OUTPUT_LINES,
    /** Two streams, byte for byte. A pattern may match either. */
    OUTPUT_APART,
};

/** In a step's command, folder, environment, file and content: an empty folder that is private to
 *  one attempt at a test that `has_scratch`. */
#define STEP_SCRATCH "${TARE_SCRATCH}"

/** Runs one program; or, if `file` is set, writes that file and does nothing else. */
struct step {
    /** What asked for it, for a cause to name: `perf.feature:12: When I run ...`; or NULL. */
    const char *origin;
    const char *file;
    struct slice content;
    string_list launcher; /**< Starts the ranks of an MPI program; a wrapper goes inside it. */
    string_list command;
    /* If the command itself has a launcher: how many words come before that, as `env` may, and
     * how many before the program. */
    unsigned launcher_start;
    unsigned launcher_length;
    const char *folder; /**< Where it starts; absolute. */
    /** NAME=VALUE sets a variable, and NAME alone removes it. The last entry for a name wins. */
    string_list environment;
    string_list required_files;
    /** Subfolders to try if the program is not where the command says, before $PATH. With any, an
     *  absolute path is also tried below `folder`, as ctest does. */
    string_list program_folders;
    bool uses_own_path; /**< A PATH that it or its suite sets is searched before tare's. */
    enum output_mode output;
    struct expectation expect;
    unsigned times; /**< If above 1, it runs so often, and its budgets judge the median. */
    bool times_gpu; /**< Its GPU time is measured. */
    budget_list budgets;
    value_patterns values;
};

typedef LIST(struct step) step_list;

struct time_limit {
    bool is_set;        /**< If not, the run's default applies. */
    double seconds;     /**< 0 is no limit. */
    double after_match; /**< See PATTERN_RESTART. */
    int signal;         /**< What asks the test to end; 0 is SIGTERM. */
    double grace;       /**< Seconds from that signal to SIGKILL; 0 is the default. */
};

/** The type of device that a GPU is. */
#define DEVICE_GPUS "gpus"

/** Asks for slots of a single device of some type. */
struct resource_request {
    const char *type;
    unsigned slots;
    unsigned group; /**< Groups count from 0 without gaps, and a list keeps them in order. */
    /** It is one of a number of GPUs, not a resource group: it is never ignored, and no other such
     *  request of the test gets the same device. */
    bool is_apart;
    bool is_whole;      /**< It takes all the slots of its device. */
    bool is_renumbered; /**< The test is told the device's place among its own, not its id. */
};

typedef LIST(struct resource_request) request_list;

/** What a test must have to itself while it runs. */
struct needs {
    unsigned slots; /**< Job slots; 0 counts as 1. */
    bool exclusive; /**< All of them. */
    string_list locks;
    request_list resources;
    bool counts_gpus;      /**< It says how many GPUs it needs, even if none. */
    unsigned ranks;        /**< Of MPI; 0 if it is not started through a launcher. */
    bool has_own_launcher; /**< Its steps came with one. */
    bool wants_affinity;   /**< It is to have a core to itself for each slot. */
    unsigned cores;        /**< It is pinned to so many; see machine/binding.h. */
    unsigned binding;      /**< The `enum binding_change` values that hold for it. */
};

/** Fixtures by name. A name means nothing outside its suite. */
struct fixtures {
    string_list sets_up;
    string_list required;
    string_list cleans_up;
};

/** A test of a CTest tree in ctest's own terms. */
struct ctest_declaration {
    size_t number;          /**< From 1, among the tree's tests. */
    const char *folder;     /**< Whose test file declares it. */
    string_list command;    /**< As it is written there. */
    string_list properties; /**< Names and values in turns, in the order in which they were set. */
    const char *backtrace;  /**< "file;line;command;...", from the inside out; or NULL. */
};

typedef LIST(struct test *) test_list;

struct test {
    const char *id;    /**< Unique in its catalog, and valid UTF-8. */
    const char *name;  /**< The id before any prefix or folder was added. */
    const char *place; /**< Where it was declared: "file:line" or a file; NULL if unknown. */
    const struct suite *suite;
    const struct ctest_declaration *declaration; /**< NULL unless the reader was asked for it. */
    size_t index;                                /**< Its place in the catalog. */
    string_list labels;
    step_list steps;
    struct time_limit limit;
    struct needs needs;
    struct fixtures fixtures;
    test_list after;   /**< Only orders: these go first if they are selected. */
    test_list depends; /**< These are selected with it, go first, and must not fail. */
    attachment_list attachments;
    measurement_list measurements;
    bool has_scratch;
    bool keeps_timeline; /**< It gets one also without budgets. */
    bool is_batched;     /**< Its suite asks that it share a process, if it can. */
    bool has_cost;
    double cost;
    const char *skip_reason;  /**< If set, the test is skipped without being started. */
    const char *error_reason; /**< If set, it cannot be started, and is an error. */
    /** If set, the test writes this file, which describes the machine's resources. */
    const char *resource_file;
};

/** The part of an id that is the same in every build: GoogleTest's "# GetParam() = ..." suffix can
 *  hold an address, and is left out. */
struct slice test_stable_id(const char *id);

/** The limit in seconds, 0 for none, given the run's default (negative if it has none of its own)
 *  and the factor on all limits. */
double test_timeout(const struct test *test, double run_default, double scale);

/** Asks for `count` more GPUs, each in a group of its own. */
void needs_add_gpus(struct arena *arena, struct needs *needs, unsigned count);

/** The value that `environment` gives PATH, if the step `uses_own_path`; or NULL. */
const char *step_own_path(const struct step *step, string_list environment);

/** The step with the launcher in its command, if it has one, moved to `launcher`. */
struct step step_split(struct step step);

bool steps_have_budgets(step_list steps);

/** Whether one has a budget on some kind of time. Such a test runs alone. */
bool steps_are_timed(step_list steps);

/** How many of `jobs` slots the test takes. */
unsigned test_width(const struct test *test, unsigned jobs);

string_list test_ids(struct arena *arena, test_list tests);

bool test_is_fixture(const struct test *test);

/** The entry of `environment` that decides the variable of `entry` (NAME or NAME=...), or NULL. */
const char *environment_find(string_list environment, const char *entry);

/** The entries that decide, one for each variable, in their order. */
string_list environment_settle(struct arena *arena, string_list environment);
