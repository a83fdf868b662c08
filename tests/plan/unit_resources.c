/* Requests for devices, beside a search through every way to place them. */
#include "machine/gpu_needs.h"
#include "plan/resources.h"
#include "unit.h"

enum {
    MOST_DEVICES = 3,
    MOST_REQUESTS = 5
};

static bool is_allowed(const struct resources *resources, request_list requests,
                       const size_t *chosen) {
    unsigned taken[MOST_DEVICES] = {0};
    unsigned apart[MOST_DEVICES] = {0};
    for (size_t i = 0; i < requests.count; i++) {
        const struct resource_request *request = &requests.items[i];
        const struct device *device = &resources->devices.items[chosen[i]];
        if (request->slots > device->slots && !device->is_found) {
            return false;
        }
        bool takes_all = request->is_whole || request->slots > device->slots;
        taken[chosen[i]] += takes_all ? device->slots : request->slots;
        apart[chosen[i]] += request->is_apart;
        if (apart[chosen[i]] > 1 || taken[chosen[i]] + resources->used[chosen[i]] > device->slots) {
            return false;
        }
    }
    return true;
}

static bool any_is_allowed(const struct resources *resources, request_list requests, size_t *chosen,
                           size_t next) {
    if (next == requests.count || next == MOST_REQUESTS) {
        return is_allowed(resources, requests, chosen);
    }
    for (chosen[next] = 0; chosen[next] < resources->devices.count; chosen[next]++) {
        if (any_is_allowed(resources, requests, chosen, next + 1)) {
            return true;
        }
    }
    return false;
}

static bool check_one_case(uint64_t *seed) {
    struct device devices[MOST_DEVICES];
    struct resource_request wanted[MOST_REQUESTS];
    request_list requests = {wanted, 1 + random_below(seed, MOST_REQUESTS)};
    bool is_found = random_below(seed, 2);
    bool is_whole = !random_below(seed, 4);
    unsigned share = 1 + random_below(seed, 5);
    struct resources resources;
    resources_init(&resources, (device_list){devices, MOST_DEVICES});
    for (size_t i = 0; i < MOST_DEVICES; i++) {
        unsigned slots = is_found ? share : 1 + random_below(seed, 5);
        devices[i] = (struct device){.type = DEVICE_GPUS, .slots = slots, .is_found = is_found};
        resources.used[i] = random_below(seed, 2) ? random_below(seed, slots + 1) : 0;
    }
    for (unsigned i = 0; i < requests.count; i++) {
        bool is_apart = random_below(seed, 2);
        wanted[i] = (struct resource_request){.type = DEVICE_GPUS,
                                              .slots = is_apart ? 1 : 1 + random_below(seed, 3),
                                              .is_apart = is_apart,
                                              .is_whole = is_whole};
    }
    size_t chosen[MOST_REQUESTS];
    bool fits = any_is_allowed(&resources, requests, chosen, 0);
    assert_int_equal(resources_choose(&resources, requests, false, chosen), fits);
    if (fits) {
        unsigned before[MOST_DEVICES];
        assert_true(is_allowed(&resources, requests, chosen));
        memcpy(before, resources.used, sizeof before);
        resources_take(&resources, requests, chosen);
        resources_release(&resources, requests, chosen);
        assert_memory_equal(before, resources.used, sizeof before);
    }
    resources_destroy(&resources);
    return fits;
}

UNIT(requests_are_placed_just_when_there_is_a_way) {
    uint64_t seed = 1;
    unsigned placed = 0;
    for (unsigned i = 0; i < 20000; i++) {
        placed += check_one_case(&seed);
    }
    assert_in_range(placed, 4000, 16000);
}

UNIT(a_timed_test_has_its_gpu_alone) {
    struct test timed = {.steps = {&(struct step){.times_gpu = true}, 1}};
    struct test plain = {0};
    struct test *both[] = {&timed, &plain};
    needs_add_gpus(arena, &plain.needs, 1);
    for (int round = 0; round < 2; round++) {
        gpu_needs_settle(arena, (test_list){both, 2}, &(struct gpu_options){0}, SUPPLY_FOUND);
        assert_int_equal(timed.needs.resources.count, 1);
    }
    struct device gpu = {.type = DEVICE_GPUS, .slots = 4, .is_found = true};
    struct resources resources;
    size_t chosen = 0;
    resources_init(&resources, (device_list){&gpu, 1});
    for (size_t first = 0; first < 2; first++) {
        assert_true(resources_choose(&resources, both[first]->needs.resources, false, &chosen));
        resources_take(&resources, both[first]->needs.resources, &chosen);
        assert_false(resources_choose(&resources, both[!first]->needs.resources, false, &chosen));
        resources_release(&resources, both[first]->needs.resources, &chosen);
    }
    resources_destroy(&resources);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_are_placed_just_when_there_is_a_way),
        cmocka_unit_test(a_timed_test_has_its_gpu_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
