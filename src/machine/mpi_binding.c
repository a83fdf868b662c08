/* Keeps the launchers of tests that run side by side from all choosing the first cores. */
#include "base/text.h"
#include "machine/mpi.h"

#include <unistd.h>

enum {
    MOST_OWN = 4
};

static const struct setting {
    const char *entry;
    bool is_for_room; /**< It allows more ranks than cores; the others switch binding off. */
    /** It is left out if the name of one of the user's variables starts like one of these. */
    const char *own[MOST_OWN];
} settings[] = {
    /* Open MPI up to version 4, and from version 5. */
    {"OMPI_MCA_hwloc_base_binding_policy=none",
     false,
     {"OMPI_MCA_hwloc_base_bind", "OMPI_MCA_hwloc_base_cpu", "PRTE_MCA_hwloc_default_"}},
    {"PRTE_MCA_hwloc_default_binding_policy=none",
     false,
     {"OMPI_MCA_hwloc_base_bind", "OMPI_MCA_hwloc_base_cpu", "PRTE_MCA_hwloc_default_"}},
    {"OMPI_MCA_rmaps_base_oversubscribe=1",
     true,
     {"OMPI_MCA_rmaps_base_oversub", "OMPI_MCA_rmaps_base_no_oversub"}},
    {"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
     true,
     {"OMPI_MCA_rmaps_base_mapping", "OMPI_MCA_rmaps_base_no_oversub", "PRTE_MCA_rmaps_default_"}},
    /* Intel MPI, and MVAPICH. */
    {"I_MPI_PIN=off", false, {"I_MPI_PIN"}},
    {"MV2_ENABLE_AFFINITY=0", false, {"MV2_ENABLE_AFFINITY", "MV2_CPU_"}},
};

static bool has_prefix(string_list entries, string_list prefixes) {
    for (size_t i = 0; i < entries.count; i++) {
        if (text_starts_with_any(entries.items[i], prefixes)) {
            return true;
        }
    }
    return false;
}

static bool is_decided(const struct test *test, const struct setting *setting) {
    string_list own = strings_until_null(setting->own);
    bool found = has_prefix(strings_until_null((const char *const *)environ), own) ||
                 has_prefix(test->suite->environment, own);
    for (size_t i = 0; i < test->steps.count; i++) {
        found = found || has_prefix(test->steps.items[i].environment, own);
    }
    return found;
}

/* A test with several slots may well be a script that calls a launcher. */
static bool may_start_ranks(const struct test *test) {
    bool may = test->needs.slots > 1;
    for (size_t i = 0; i < test->steps.count; i++) {
        const struct step *step = &test->steps.items[i];
        may = may || step->launcher.count;
        for (size_t j = 0; j < step->command.count && !may; j++) {
            may = text_has_any(slice_of(step->command.items[j]), STRINGS("mpirun", "mpiexec"));
        }
    }
    return may;
}

string_list mpi_environment(struct arena *arena, const struct test *test, unsigned jobs) {
    bool unbinds = test_width(test, jobs) < jobs && may_start_ranks(test);
    if (!unbinds && !test->needs.ranks) {
        return test->suite->environment;
    }
    string_list entries = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        bool applies = settings[i].is_for_room ? test->needs.ranks > 0 : unbinds;
        if (applies && !is_decided(test, &settings[i])) {
            LIST_PUSH(arena, &entries, settings[i].entry);
        }
    }
    strings_extend(arena, &entries, test->suite->environment);
    return entries;
}
