#include "process/keeper/reach.h"

#include "base/path.h"
#include "base/text.h"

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

enum reach reach_of(string_list words) {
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
