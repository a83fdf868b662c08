#include "machine/binding.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "machine/launcher.h"
#include "os/file.h"
#include "os/path_lookup.h"

#include <strings.h>
#include <unistd.h>

enum {
    LONGEST_SCRIPT = 64 << 10,
    MOST_THREADS = 1 << 16,
};

/* Open MPI up to version 4 and from version 5, Intel MPI, and MVAPICH. */
static const char *MPI_OFF[] = {"OMPI_MCA_hwloc_base_binding_policy=none",
                                "PRTE_MCA_hwloc_default_binding_policy=none", "I_MPI_PIN=off",
                                "MV2_ENABLE_AFFINITY=0"};
static const char *MPI_CORE_LISTS[] = {"OMPI_MCA_hwloc_base_cpu_list",
                                       "PRTE_MCA_hwloc_default_cpu_list"};

/** What the variables, the words and the script of a test show. */
struct signs {
    /* Of OpenMP. */
    bool has_policy; /**< OMP_PROC_BIND is set, and decides over the places. */
    bool has_places;
    bool binds;
    bool binds_itself; /**< In its words or its script, where no variable of tare's prevails. */
    uint64_t threads;  /**< 0 is not known. */
    /* Of MPI. */
    bool launches;
    bool is_script;
    unsigned ranks;       /**< The most of any launcher. */
    bool is_uncounted;    /**< A launcher does not say how many. */
    bool binds_to_cores;  /**< Open MPI is asked to. */
    bool binds_otherwise; /**< Another binding is chosen, which cannot be turned off. */
    bool places_ranks;    /**< Something is said of where they go. */
};

static void read_mpi_variable(struct signs *signs, const char *entry) {
    signs->places_ranks |= text_starts_with_any(
        entry, STRINGS("OMPI_MCA_rmaps_base_mapping", "PRTE_MCA_rmaps_default_mapping"));
    if (!text_starts_with_any(entry, STRINGS("OMPI_MCA_hwloc_base_bind", "OMPI_MCA_hwloc_base_cpu",
                                             "I_MPI_PIN", "MV2_CPU_", "PRTE_MCA_hwloc_default_",
                                             "MV2_ENABLE_AFFINITY"))) {
        return;
    }
    if (text_ends_with(entry, "_binding_policy=core")) {
        signs->binds_to_cores = true;
    } else {
        signs->binds_otherwise = true;
    }
}

static void read_variable(struct signs *signs, const char *entry) {
    struct slice value = slice_of(entry);
    if (slice_take(&value, "OMP_PROC_BIND=")) {
        signs->has_policy = true;
        signs->binds = strcasecmp(value.data, "false") != 0;
    } else if (slice_take(&value, "OMP_PLACES=") || slice_take(&value, "GOMP_CPU_AFFINITY=") ||
               slice_take(&value, "KMP_AFFINITY=")) {
        bool is_off = text_has_any(value, STRINGS("none", "disabled"));
        signs->has_places |= strpbrk(value.data, "0123456789") != NULL;
        signs->binds |= !signs->has_policy && !is_off;
    } else if (slice_take(&value, "OMP_NUM_THREADS=")) {
        if (!number_parse_whole(value.data, MOST_THREADS, &signs->threads)) {
            signs->threads = 0;
        }
    } else {
        read_mpi_variable(signs, entry);
    }
}

static void read_variables(struct signs *signs, string_list entries) {
    for (size_t i = 0; i < entries.count; i++) {
        read_variable(signs, entries.items[i]);
    }
}

static void read_launcher(struct signs *signs, struct arena *arena, string_list words) {
    struct launcher_reading reading;
    if (!launcher_read(arena, words, NULL, &reading)) {
        return;
    }
    signs->launches = true;
    signs->ranks = reading.ranks > signs->ranks ? reading.ranks : signs->ranks;
    signs->is_uncounted |= !reading.ranks || !reading.length || reading.runs_elsewhere;
    const char *line = strings_join(arena, (string_list){words.items, reading.length}, " ");
    signs->binds_to_cores |= strstr(line, "-bind-to core ") || text_ends_with(line, "-to core");
    signs->binds_otherwise |= text_has_any(
        slice_of(line), STRINGS(":PE=", ":pe=", " -cpu", " --cpu", "rankfile", " -rf "));
    signs->places_ranks |=
        text_has_any(slice_of(line), STRINGS("-map-by", "-ppr", "-host", " -H "));
}

/** Reads a command, or a script, as words. These may start several programs, so the most threads
 *  count. */
static void read_words(struct signs *signs, struct arena *arena, string_list words) {
    uint64_t most = 0;
    for (size_t i = 0; i < words.count; i++) {
        struct signs alone = {0};
        read_variable(&alone, words.items[i]);
        read_variable(signs, words.items[i]);
        signs->binds_itself |= alone.binds;
        if (text_starts_with(words.items[i], "OMP_NUM_THREADS=")) {
            uint64_t threads = alone.threads ? alone.threads : UINT64_MAX;
            most = threads > most ? threads : most;
            signs->threads = most == UINT64_MAX ? 0 : most;
        }
        if (strstr(words.items[i], "mpi") || strstr(words.items[i], "run")) {
            read_launcher(signs, arena, (string_list){words.items + i, words.count - i});
        }
    }
}

/** The words of shell code, roughly: without its comments, and with no quotes. */
static string_list words_of(struct arena *arena, struct slice code) {
    struct buffer kept = {0};
    for (struct slice line; text_next_line(&code, &line);) {
        line = text_trim(line);
        for (size_t i = 0; i < line.length && line.data[0] != '#'; i++) {
            if (!strchr("\"'\\", line.data[i])) {
                buffer_put(&kept, line.data[i]);
            }
        }
        buffer_put(&kept, ' ');
    }
    string_list words = strings_split(arena, buffer_finish(&kept, arena), " \t;");
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++) {
        words.items[count] = words.items[i];
        count += words.items[i][0] != '\0';
    }
    return (string_list){words.items, count};
}

static bool tells_of_binding(struct slice text) {
    return text_has_any(text, STRINGS("OMP_", "_AFFINITY=", "mpirun", "mpiexec", "OMPI_MCA_"));
}

struct script {
    bool exists;
    string_list words; /**< None if it says nothing of binding. */
};

struct survey {
    struct arena arena;
    struct table scripts; /**< By path. */
    struct signs inherited;
};

static const struct script *read_script(struct survey *survey, const char *path) {
    struct script *script = table_get(&survey->scripts, path);
    if (script) {
        return script;
    }
    script = table_ensure(&survey->scripts, path, &survey->arena, sizeof *script);
    struct buffer text = {0};
    script->exists = path_is_file(path) && file_read_start(path, 2, &text, ERROR_IGNORED) &&
                     strcmp(buffer_string(&text), "#!") == 0;
    text.length = 0;
    if (script->exists && file_read_start(path, LONGEST_SCRIPT, &text, ERROR_IGNORED) &&
        tells_of_binding(buffer_slice(&text))) {
        script->words = words_of(&survey->arena, buffer_slice(&text));
    }
    buffer_destroy(&text);
    return script;
}

static void read_step(struct survey *survey, const struct step *step, struct signs *signs) {
    struct arena *arena = &survey->arena;
    read_variables(signs, step->environment);
    const char *line = strings_join(arena, step->command, " ");
    if (step->launcher.count) {
        line = arena_format(arena, "%s %s", strings_join(arena, step->launcher, " "), line);
    }
    if (tells_of_binding(slice_of(line))) {
        read_words(signs, arena, words_of(arena, slice_of(line)));
    }
    signs->launches |= step->launcher.count || step->launcher_length;
    const char *program = step->command.items[0];
    if (step->command.count > 1 && strings_contain(STRINGS("sh", "bash"), path_name(program))) {
        signs->is_script = true;
        program = step->command.items[1];
    }
    const struct script *script =
        read_script(survey, program[0] == '/' ? program : path_join(arena, step->folder, program));
    signs->is_script |= script->exists;
    read_words(signs, arena, script->words);
}

static struct signs read_signs(struct survey *survey, const struct test *test) {
    struct signs signs = survey->inherited;
    read_variables(&signs, test->suite->environment);
    for (size_t i = 0; i < test->steps.count; i++) {
        if (test->steps.items[i].command.count) {
            read_step(survey, &test->steps.items[i], &signs);
        }
    }
    return signs;
}

/** How many cores a test that binds would need for all its threads; 0 if that is not known. */
static uint64_t cores_to_bind(const struct signs *signs) {
    if (signs->binds_to_cores && signs->launches) {
        return signs->is_uncounted || signs->places_ranks || signs->binds_otherwise ? 0
                                                                                    : signs->ranks;
    }
    /* A script may start ranks unseen, and these would all share the threads' cores. */
    bool is_one_process = !signs->launches && !signs->is_script;
    bool must_be_pinned = signs->binds_itself && !signs->is_uncounted && signs->ranks <= 1;
    return signs->binds && !signs->has_places && (is_one_process || must_be_pinned) ? signs->threads
                                                                                    : 0;
}

static void settle(struct needs *needs, const struct signs *signs, unsigned jobs, unsigned cores) {
    uint64_t slots = needs->slots ? needs->slots : 1;
    uint64_t wanted = needs->wants_affinity ? slots : cores_to_bind(signs);
    bool is_known = cores != BINDING_CORES_UNKNOWN;
    bool confines = is_known && signs->binds_to_cores && signs->launches && cores_to_bind(signs) &&
                    cores_to_bind(signs) <= (wanted < cores ? wanted : cores);
    /* Where cores may run out, threads that float are better than threads that share one. */
    bool has_room = is_known && wanted * jobs <= slots * cores;
    if (needs->wants_affinity || confines || signs->binds_itself || has_room) {
        wanted = wanted && wanted < slots ? slots : wanted;
        needs->cores = wanted < cores ? (unsigned)wanted : cores;
    }
    bool mpi_binds = signs->binds_to_cores || signs->binds_otherwise;
    bool threads_collide = !needs->cores || (signs->launches && signs->ranks != 1);
    needs->binding = (confines ? BINDING_MPI_CONFINED : 0U) | (mpi_binds ? 0U : BINDING_MPI_OFF);
    if (signs->binds && threads_collide && !(mpi_binds && signs->launches)) {
        needs->binding |= BINDING_OPENMP_OFF;
    }
}

void binding_settle(test_list tests, unsigned jobs, unsigned (*count_cores)(void *context),
                    void *context) {
    struct survey survey = {0};
    read_variables(&survey.inherited, strings_until_null((const char *const *)environ));
    for (size_t i = 0; i < tests.count; i++) {
        struct test *test = tests.items[i];
        bool has_company = tests.count > 1 && test_width(test, jobs) < jobs;
        if (!test->skip_reason && (has_company || test->needs.wants_affinity)) {
            struct signs signs = read_signs(&survey, test);
            bool may_be_pinned = test->needs.wants_affinity || cores_to_bind(&signs);
            settle(&test->needs, &signs, jobs, may_be_pinned ? count_cores(context) : 0);
        }
    }
    table_destroy(&survey.scripts);
    arena_destroy(&survey.arena);
}

void binding_describe(struct arena *arena, const struct test *test, struct job *job) {
    unsigned changes = test->needs.binding;
    job->cores = test->needs.cores;
    if (changes & BINDING_MPI_OFF) {
        job->sharing_environment = (string_list){MPI_OFF, COUNT_OF(MPI_OFF)};
    }
    if (changes & BINDING_MPI_CONFINED) {
        job->core_variables = (string_list){MPI_CORE_LISTS, COUNT_OF(MPI_CORE_LISTS)};
    }
    if (changes & BINDING_OPENMP_OFF) {
        string_list entries = {0};
        STRINGS_ADD(arena, &entries, "OMP_PROC_BIND=false", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                    "KMP_AFFINITY");
        strings_extend(arena, &entries, job->run_environment);
        job->run_environment = entries;
    }
}
