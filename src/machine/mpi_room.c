/* Lets Open MPI start a test's ranks also on a machine with fewer cores. */
#include "base/text.h"
#include "machine/mpi.h"

#include <unistd.h>

enum {
    MOST_OWN = 4
};

/* Up to version 4, and from version 5. */
static const struct setting {
    const char *entry;
    /** It is left out if the name of one of the user's variables starts like one of these. */
    const char *own[MOST_OWN];
} settings[] = {
    {"OMPI_MCA_rmaps_base_oversubscribe=1",
     {"OMPI_MCA_rmaps_base_oversub", "OMPI_MCA_rmaps_base_no_oversub"}},
    {"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
     {"OMPI_MCA_rmaps_base_mapping", "OMPI_MCA_rmaps_base_no_oversub", "PRTE_MCA_rmaps_default_"}},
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

string_list mpi_environment(struct arena *arena, const struct test *test) {
    if (!test->needs.ranks) {
        return test->suite->environment;
    }
    string_list entries = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (!is_decided(test, &settings[i])) {
            LIST_PUSH(arena, &entries, settings[i].entry);
        }
    }
    strings_extend(arena, &entries, test->suite->environment);
    return entries;
}
