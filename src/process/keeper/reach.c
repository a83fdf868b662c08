#include "process/keeper/reach.h"

#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_this_host(const char *hosts) {
    return text_starts_with_any(hosts, STRINGS("localhost", "127.0.0.1")) && !strchr(hosts, ',');
}

static bool names_other_hosts(string_list words) {
    string_list options = STRINGS("H", "host", "hosts", "hostfile", "machinefile");
    for (size_t i = 1; i < words.count; i++) {
        const char *name = words.items[i] + strspn(words.items[i], "-");
        size_t length = strcspn(name, "=");
        const char *value = name[length]          ? name + length + 1
                            : i + 1 < words.count ? words.items[i + 1]
                                                  : "";
        for (size_t j = 0; name != words.items[i] && j < options.count; j++) {
            if (strlen(options.items[j]) == length && text_starts_with(name, options.items[j]) &&
                !is_this_host(value)) {
                return true;
            }
        }
    }
    /* MPICH's host file. Further on, it could be the program's own option. */
    return words.count > 1 && strcmp(words.items[1], "-f") == 0;
}

/* mpirun takes its hosts from the job. Slurm's workers turn that off, with OMPI_MCA_ras. */
static bool job_has_other_hosts(void) {
    static const char *const counts[] = {"SLURM_JOB_NUM_NODES", "PBS_NUM_NODES", "NHOSTS"};
    for (size_t i = 0; i < COUNT_OF(counts) && !getenv("OMPI_MCA_ras"); i++) {
        const char *count = getenv(counts[i]);
        if (count && strtol(count, NULL, 10) > 1) {
            return true;
        }
    }
    return false;
}

static enum reach reach_of_program(string_list words) {
    const char *name = path_name(words.items[0]);
    if (strings_contain(STRINGS("srun", "jsrun", "lrun", "aprun", "flux", "prun"), name)) {
        return REACH_SCHEDULER;
    }
    if (strings_contain(STRINGS("ssh", "docker", "kubectl", "sbatch", "bsub", "qsub", "ibrun",
                                "blaunch", "pbsdsh"),
                        name)) {
        return REACH_ANYWHERE;
    }
    if (!text_starts_with_any(name, STRINGS("mpirun", "mpiexec", "orterun", "prterun"))) {
        return REACH_UNKNOWN;
    }
    /* Cray's mpiexec is a client of the daemon PALS. */
    bool leaves =
        strstr(words.items[0], "/pals/") || names_other_hosts(words) || job_has_other_hosts();
    return leaves ? REACH_ANYWHERE : REACH_HERE;
}

/** Whether the first word is a program that only runs the command among its arguments. */
static bool runs_its_arguments(string_list words) {
    const char *name = path_name(words.items[0]);
    return strings_contain(STRINGS("env", "timeout", "time", "nice", "ionice", "nohup", "setsid",
                                   "stdbuf", "taskset", "numactl", "chrt", "prlimit"),
                           name) ||
           (text_starts_with(name, "cmake") && words.count > 2 &&
            string_equal(words.items[1], "-E") &&
            strings_contain(STRINGS("env", "time", "chdir"), words.items[2]));
}

/* The program is the first word that is no option, variable or number, and follows no option. */
static enum reach reach_of_command(string_list words) {
    for (size_t i = 0; i < words.count; i++) {
        string_list rest = {words.items + i, words.count - i};
        const char *word = rest.items[0];
        bool is_variable = i && strchr(word, '=');
        enum reach reach = is_variable ? REACH_UNKNOWN : reach_of_program(rest);
        bool is_argument =
            i && (is_variable || word[0] == '-' || isdigit((unsigned char)word[0]) ||
                  words.items[i - 1][0] == '-' || string_equal(words.items[i - 1], "chdir"));
        if (reach != REACH_UNKNOWN || !(is_argument || runs_its_arguments(rest))) {
            return reach;
        }
    }
    return REACH_UNKNOWN;
}

/* Quotes are not understood, so a quoted "; ssh" counts too: a cost is then missing, never wrong.
 */
static bool script_leaves(const char *script) {
    struct arena arena = {0};
    string_list commands = strings_split(&arena, script, ";&|(\n");
    bool leaves = false;
    for (size_t i = 0; !leaves && i < commands.count; i++) {
        string_list parts = strings_split(&arena, commands.items[i], " \t");
        string_list words = STRINGS_NEW(&arena, "env");
        for (size_t j = 0; j < parts.count; j++) {
            bool is_word = !strings_contain(STRINGS("", "exec", "then", "do"), parts.items[j]);
            STRINGS_ADD(&arena, &words, is_word ? parts.items[j] : NULL);
        }
        leaves = reach_of_command(words) >= REACH_ANYWHERE;
    }
    arena_destroy(&arena);
    return leaves;
}

enum reach reach_of(string_list words) {
    bool is_script = words.count > 2 && string_equal(words.items[1], "-c") &&
                     strings_contain(STRINGS("sh", "bash"), path_name(words.items[0]));
    return is_script && script_leaves(words.items[2]) ? REACH_ANYWHERE : reach_of_command(words);
}
