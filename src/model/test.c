#include "model/test.h"

#include "base/text.h"
#include "model/catalog.h"

enum {
    DEFAULT_TIMEOUT = 1500
};

struct slice test_stable_id(const char *id) {
    const char *suffix = strstr(id, "# GetParam() = ");
    return suffix ? text_trim((struct slice){id, (size_t)(suffix - id)}) : slice_of(id);
}

double test_timeout(const struct test *test, double run_default, double scale) {
    if (test->limit.is_set) {
        return scale * test->limit.seconds;
    }
    if (run_default >= 0) {
        return scale * run_default;
    }
    return scale * (test->suite->timeout > 0 ? test->suite->timeout : DEFAULT_TIMEOUT);
}

void needs_add_gpus(struct arena *arena, struct needs *needs, unsigned count) {
    request_list *requests = &needs->resources;
    unsigned first = requests->count ? requests->items[requests->count - 1].group + 1 : 0;
    for (unsigned i = 0; i < count; i++) {
        LIST_PUSH(arena, requests,
                  (struct resource_request){
                      .type = DEVICE_GPUS, .slots = 1, .group = first + i, .is_apart = true});
    }
    needs->counts_gpus = true;
}

const char *step_own_path(const struct step *step, string_list environment) {
    const char *entry = step->uses_own_path ? environment_find(environment, "PATH") : NULL;
    const char *sign = entry ? strchr(entry, '=') : NULL;
    return sign ? sign + 1 : NULL;
}

struct step step_split(struct step step) {
    size_t length = step.launcher_length;
    if (length) {
        step.launcher = (string_list){step.command.items, length};
        step.command = (string_list){step.command.items + length, step.command.count - length};
        step.launcher_length = 0;
    }
    return step;
}

bool steps_have_budgets(step_list steps) {
    for (size_t i = 0; i < steps.count; i++) {
        if (steps.items[i].budgets.count) {
            return true;
        }
    }
    return false;
}

bool steps_are_timed(step_list steps) {
    for (size_t i = 0; i < steps.count; i++) {
        for (size_t j = 0; j < steps.items[i].budgets.count; j++) {
            if (budget_is_on_time(&steps.items[i].budgets.items[j])) {
                return true;
            }
        }
    }
    return false;
}

unsigned test_width(const struct test *test, unsigned jobs) {
    unsigned width = test->needs.slots ? test->needs.slots : 1;
    return test->needs.exclusive || width > jobs || steps_are_timed(test->steps) ? jobs : width;
}

string_list test_ids(struct arena *arena, test_list tests) {
    string_list ids = {0};
    for (size_t i = 0; i < tests.count; i++) {
        LIST_PUSH(arena, &ids, tests.items[i]->id);
    }
    return ids;
}

bool test_is_fixture(const struct test *test) {
    return test->fixtures.sets_up.count || test->fixtures.cleans_up.count;
}

const char *environment_find(string_list environment, const char *entry) {
    size_t length = strcspn(entry, "=");
    for (size_t i = environment.count; i-- > 0;) {
        const char *other = environment.items[i];
        if (strncmp(other, entry, length) == 0 && (other[length] == '=' || !other[length])) {
            return other;
        }
    }
    return NULL;
}

string_list environment_settle(struct arena *arena, string_list environment) {
    const char **kept = ARENA_NEW(arena, const char *, environment.count);
    size_t first = environment.count;
    struct table seen = {0};
    for (size_t i = environment.count; i-- > 0;) {
        const char *entry = environment.items[i];
        if (!table_put(&seen, arena_copy(arena, entry, strcspn(entry, "=")), &seen)) {
            kept[--first] = entry;
        }
    }
    table_destroy(&seen);
    return (string_list){kept + first, environment.count - first};
}
