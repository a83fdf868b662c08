#include "machine/mpi.h"

#include "base/number.h"
#include "base/table.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "process/keeper/reach.h"

#include <stdlib.h>

static const double ANSWER_SECONDS = 60;

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && value[0];
}

static bool is_called(string_list words, const char *name) {
    return words.count && strcmp(path_name(words.items[0]), name) == 0;
}

/** Whether the command succeeds, and prints what `pattern` matches. */
static bool prints(struct pool *pool, struct arena *arena, string_list command,
                   const char *pattern) {
    struct pattern required = {.source = pattern, .dialect = REGEX_PYTHON};
    struct step step = {.command = command, .folder = "/", .expect.patterns = {&required, 1}};
    return pool_run_step(pool, arena, &step, ANSWER_SECONDS).status == STATUS_PASS;
}

/** Whether Slurm is known to have no value for the setting `name`. */
static bool slurm_lacks(struct pool *pool, struct arena *arena, const char *name) {
    return prints(pool, arena, STRINGS("scontrol", "show", "config"),
                  arena_format(arena, "^%s *= *((\\w+/)?none|\\(null\\))? *$", name));
}

/* With no MPI type, Open MPI fails in MPI_Init, and MPICH runs each rank as a world of its own. */
static bool should_use_pmix(struct pool *pool, struct arena *arena, const char *srun) {
    return !is_set("SLURM_MPI_TYPE") && slurm_lacks(pool, arena, "MpiDefault") &&
           prints(pool, arena, STRINGS(srun, "--mpi=list"), "\\bpmix\\b");
}

/* Each test overlaps the others, since it is tare that shares out the CPUs. */
static void complete_srun(struct pool *pool, struct arena *arena, string_list *words) {
    if (pool && should_use_pmix(pool, arena, words->items[0])) {
        LIST_PUSH(arena, words, "--mpi=pmix");
    }
    STRINGS_ADD(arena, words, "--quiet", "--overlap", "--kill-on-bad-exit=1", "--export=ALL");
    /* With the second, the first is not the user's wish but what Slurm did for tare's own step. */
    bool user_binds = is_set("SLURM_CPU_BIND") && !is_set("SLURM_CPU_BIND_TYPE");
    /* Where Slurm cannot bind, srun would say so in each test's output. */
    if (!user_binds && !(pool && slurm_lacks(pool, arena, "TaskPlugin"))) {
        LIST_PUSH(arena, words, "--cpu-bind=none");
    }
}

struct mpi_launcher mpi_find(struct pool *pool, struct arena *arena, string_list chosen,
                             bool for_slurm) {
    static const char *const names[] = {"srun", "jsrun", "mpirun", "mpiexec"};
    struct mpi_launcher launcher = {.is_chosen = chosen.count > 0};
    strings_extend(arena, &launcher.words, chosen);
    /* Outside an allocation srun would queue a job for each test. */
    bool is_allocated = for_slurm || is_set("SLURM_JOB_ID") || is_set("SLURM_JOBID");
    for (size_t i = is_allocated ? 0 : 1; i < COUNT_OF(names) && !launcher.words.count; i++) {
        STRINGS_ADD(arena, &launcher.words, path_find_program(arena, names[i]));
    }
    if (!launcher.is_chosen && is_called(launcher.words, "srun")) {
        complete_srun(pool, arena, &launcher.words);
    }
    return launcher;
}

/* From 23.11 on, srun refuses a number of nodes beside an arbitrary distribution. */
static void drop_node_count(string_list *words) {
    size_t kept = 1;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(word, "-N") == 0 || strcmp(word, "--nodes") == 0) {
            i++;
        } else if (!text_starts_with_any(word, STRINGS("-N", "--nodes="))) {
            words->items[kept++] = word;
        }
    }
    words->count = kept;
}

static bool has_word(string_list words, const char *part) {
    for (size_t i = 1; i < words.count; i++) {
        if (strstr(words.items[i], part)) {
            return true;
        }
    }
    return false;
}

/* The first is refused from Slurm 26.05 on, and the second from 23.11 on. */
string_list mpi_srun_environment(struct arena *arena, string_list words, string_list environment) {
    string_list fitted = {0};
    strings_extend(arena, &fitted, environment);
    if (is_called(words, "srun") && has_word(words, "--gres") && has_word(words, "gpu")) {
        LIST_PUSH(arena, &fitted, "SLURM_GPUS_PER_NODE");
    }
    const char *distribution = getenv("SLURM_DISTRIBUTION");
    if (is_called(words, "srun") && has_word(words, "--nodes") && distribution &&
        text_starts_with(distribution, "arbitrary")) {
        LIST_PUSH(arena, &fitted, "SLURM_DISTRIBUTION");
    }
    return fitted;
}

/* Other launchers than srun stay on the node that they start on, and need not know its name. */
static void place_ranks(struct arena *arena, string_list *words, string_list nodes) {
    const char *list = strings_join(arena, nodes, ",");
    if (!is_called(*words, "srun")) {
        if (strcmp(nodes.items[0], nodes.items[nodes.count - 1]) != 0) {
            STRINGS_ADD(arena, words, "-host", list);
        }
        return;
    }
    if (!strings_contain(*words, "--overlap")) {
        LIST_PUSH(arena, words, "--overlap");
    }
    drop_node_count(words);
    LIST_PUSH(arena, words, "--distribution=arbitrary");
    strings_format(arena, words, "--nodelist=%s", list);
}

string_list mpi_words(struct arena *arena, const struct mpi_launcher *launcher, unsigned ranks,
                      string_list nodes) {
    string_list words = {0};
    const char *number = arena_format(arena, "%u", ranks);
    bool has_number = false;
    for (size_t i = 0; i < launcher->words.count; i++) {
        const char *word = launcher->words.items[i];
        const char *mark = strstr(word, "{ranks}");
        has_number |= mark != NULL;
        LIST_PUSH(arena, &words,
                  mark ? arena_format(arena, "%.*s%s%s", (int)(mark - word), word, number,
                                      mark + strlen("{ranks}"))
                       : word);
    }
    if (words.count && !has_number) {
        const char *last = words.items[words.count - 1];
        if (strcmp(last, "-n") != 0 && strcmp(last, "-np") != 0) {
            LIST_PUSH(arena, &words, "-n");
        }
        LIST_PUSH(arena, &words, number);
    }
    if (words.count && nodes.count) {
        place_ranks(arena, &words, nodes);
    }
    return words;
}

bool mpi_inherits_gpus(string_list words) {
    for (size_t i = 1; i < words.count; i++) {
        if (text_starts_with_any(words.items[i], STRINGS("--gres", "--gpus", "-G"))) {
            return false;
        }
    }
    return is_called(words, "srun");
}

bool mpi_is_wanted(test_list tests) {
    for (size_t i = 0; i < tests.count; i++) {
        if (tests.items[i]->needs.ranks && !tests.items[i]->skip_reason) {
            return true;
        }
    }
    return false;
}

static void refuse(struct arena *arena, struct test *test, const char *reason, bool skips) {
    if (test->skip_reason || test->error_reason) {
        return;
    }
    if (skips) {
        test->skip_reason = reason;
    } else {
        test->error_reason = arena_format(
            arena, "%s; --launcher names one, and --skip-unavailable skips such a test", reason);
    }
}

void mpi_settle(struct arena *arena, test_list tests, const struct mpi_launcher *launcher,
                bool skips) {
    for (size_t i = 0; i < tests.count; i++) {
        struct test *test = tests.items[i];
        for (size_t j = 0; test->needs.ranks && j < test->steps.count; j++) {
            struct step *step = &test->steps.items[j];
            if (!step->file && (launcher->is_chosen || !test->needs.has_own_launcher)) {
                test->needs.has_own_launcher = false;
                step->launcher = mpi_words(arena, launcher, test->needs.ranks, (string_list){0});
            }
            if (!step->file && !step->launcher.count) {
                refuse(arena, test,
                       "it needs an MPI launcher, and PATH has no mpirun, mpiexec or jsrun; srun "
                       "counts only inside an allocation",
                       skips);
            }
        }
    }
}

static uint64_t number_in(const char *variable) {
    uint64_t number = 0;
    return is_set(variable) && number_parse_whole(getenv(variable), UINT32_MAX, &number) ? number
                                                                                         : 0;
}

/* A step inherits the job's request, and one for GPUs in all or for each task fits only the job. */
static void ask_for_own_gpus(struct arena *arena, struct step *step, uint64_t gpus) {
    string_list environment = {0};
    STRINGS_ADD(arena, &environment, "SLURM_GPUS", "SLURM_GPUS_PER_TASK");
    strings_extend(arena, &environment, step->environment);
    step->environment = environment;
    strings_format(arena, &step->launcher, "--gpus=%ju", (uintmax_t)gpus);
}

static void confine_step(struct arena *arena, const struct needs *needs, struct step *step,
                         bool is_chosen) {
    const char *node = getenv("SLURMD_NODENAME");
    bool must_ask = (is_set("SLURM_GPUS") || is_set("SLURM_GPUS_PER_TASK")) &&
                    mpi_inherits_gpus(step->launcher);
    uint64_t gpus = must_ask ? number_in("SLURM_GPUS_ON_NODE") : 0;
    if (node &&
        (needs->resources.count || (gpus && needs->ranks <= number_in("SLURM_CPUS_ON_NODE")))) {
        STRINGS_ADD(arena, &step->launcher,
                    has_word(step->launcher, "arbitrary") ? NULL : "--nodes=1");
        strings_format(arena, &step->launcher, "--nodelist=%s", node);
        if (gpus) {
            ask_for_own_gpus(arena, step, gpus);
        }
    } else if (needs->ranks < number_in("SLURM_JOB_NUM_NODES") && !is_chosen) {
        /* srun would do the same, with a warning in the test's output. */
        strings_format(arena, &step->launcher, "--nodes=%u", needs->ranks);
    }
    step->environment = mpi_srun_environment(arena, step->launcher, step->environment);
}

void mpi_confine(struct arena *arena, test_list tests, bool is_chosen) {
    for (size_t i = 0; i < tests.count; i++) {
        struct test *test = tests.items[i];
        for (size_t j = 0; !test->needs.has_own_launcher && j < test->steps.count; j++) {
            if (is_called(test->steps.items[j].launcher, "srun")) {
                confine_step(arena, &test->needs, &test->steps.items[j], is_chosen);
            }
        }
    }
}

/** Whether the step can pass although its launcher exits with an error. */
static bool may_hide_failure(const struct step *step) {
    const struct expectation *expect = &step->expect;
    bool may = expect->inverted || expect->exit_code || expect->has_skip_code;
    for (size_t i = 0; i < expect->patterns.count; i++) {
        may = may || expect->patterns.items[i].role == PATTERN_PASS;
    }
    return may;
}

/** Why the step's launcher does not start a program that always succeeds; or NULL. */
static const char *try_launcher(struct pool *pool, struct arena *arena, const struct test *test,
                                const struct step *step) {
    struct step trial = {.launcher = step->launcher};
    trial.folder = step->folder && path_is_folder(step->folder) ? step->folder : "/";
    LIST_PUSH(arena, &trial.command, "true");
    strings_extend(arena, &trial.environment, mpi_environment(arena, test));
    strings_extend(arena, &trial.environment, step->environment);
    struct result result = pool_run_step(pool, arena, &trial, ANSWER_SECONDS);
    if (result.status == STATUS_PASS) {
        return NULL;
    }
    return arena_format(arena,
                        "it would take its launcher's failure for its own: `%s true` ends with: %s",
                        strings_join(arena, step->launcher, " "),
                        result.reason ? result.reason : status_name(result.status));
}

void mpi_try_launchers(struct pool *pool, struct arena *arena, test_list tests) {
    struct table working = {0};
    for (size_t i = 0; i < tests.count; i++) {
        struct test *test = tests.items[i];
        for (size_t j = 0; j < test->steps.count && !test->skip_reason && !test->error_reason;
             j++) {
            const struct step *step = &test->steps.items[j];
            if (!test->needs.ranks || test->needs.has_own_launcher || !step->launcher.count ||
                reach_of(step->launcher) == REACH_SCHEDULER || !may_hide_failure(step)) {
                continue;
            }
            char *key = strings_join(arena, step->launcher, " ");
            test->error_reason =
                table_get(&working, key) ? NULL : try_launcher(pool, arena, test, step);
            if (!test->error_reason) {
                table_put(&working, key, key);
            }
        }
    }
    table_destroy(&working);
}
