/* Sharing out the cores of machines that hwloc makes up. */
#include "plan/cores.h"
#include "unit.h"

#include <stdlib.h>

static struct cores make_up(struct arena *arena, const char *description) {
    struct cores cores = {0};
    setenv("HWLOC_SYNTHETIC", description, 1);
    assert_true(topology_read(arena, &cores.all, ERROR_IGNORED));
    cores.users = ARENA_NEW(arena, unsigned, cores.all.count);
    return cores;
}

static index_list take(struct arena *arena, struct cores *cores, size_t count) {
    index_list taken = {ARENA_NEW(arena, size_t, count), 0};
    cores_take(cores, count, &taken);
    return taken;
}

static const char *cpus_of(struct arena *arena, const struct cores *cores, index_list taken) {
    string_list words = {0};
    for (size_t i = 0; i < taken.count; i++) {
        index_list cpus = cores->all.items[taken.items[i]].cpus;
        for (size_t j = 0; j < cpus.count; j++) {
            strings_format(arena, &words, "%zu", cpus.items[j]);
        }
    }
    return strings_join(arena, words, " ");
}

UNIT(tests_get_whole_cores_of_the_node_that_fits_best) {
    struct cores cores =
        make_up(arena, "numa:2 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)");
    index_list first = take(arena, &cores, 2);
    assert_string_equal(cpus_of(arena, &cores, first), "0 8 1 9");
    assert_string_equal(cpus_of(arena, &cores, take(arena, &cores, 3)), "4 12 5 13 6 14");
    assert_string_equal(cpus_of(arena, &cores, take(arena, &cores, 1)), "7 15");
    cores_release(&cores, &first);
    assert_string_equal(cpus_of(arena, &cores, take(arena, &cores, 4)), "0 8 1 9 2 10 3 11");
    assert_int_equal(take(arena, &cores, 100).count, 8);
}

UNIT(no_core_is_shared_while_another_is_free) {
    struct cores cores = make_up(arena, "pack:2 numa:2 core:3 pu:1");
    index_list held[6] = {0};
    uint64_t state = 1;
    for (int round = 0; round < 2000; round++) {
        index_list *own = &held[random_below(&state, COUNT_OF(held))];
        cores_release(&cores, own);
        size_t free_in[4] = {0};
        for (size_t i = 0; i < cores.all.count; i++) {
            free_in[cores.all.items[i].node] += !cores.users[i];
        }
        size_t wanted = 1 + random_below(&state, 4);
        size_t free_cores = 0;
        bool fits_a_node = false;
        for (size_t node = 0; node < COUNT_OF(free_in); node++) {
            free_cores += free_in[node];
            fits_a_node |= free_in[node] >= wanted;
        }
        *own = take(arena, &cores, wanted);
        size_t alone = 0;
        for (size_t i = 0; i < own->count; i++) {
            alone += cores.users[own->items[i]] == 1;
            assert_true(!fits_a_node ||
                        cores.all.items[own->items[i]].node == cores.all.items[own->items[0]].node);
        }
        assert_int_equal(alone, wanted < free_cores ? wanted : free_cores);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tests_get_whole_cores_of_the_node_that_fits_best),
        cmocka_unit_test(no_core_is_shared_while_another_is_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
