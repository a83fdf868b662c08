#include "plan/resources.h"

#include "base/memory.h"
#include "base/number.h"

#include <limits.h>
#include <stdlib.h>

enum {
    /* Packing is a hard problem. Past this many tries the requests count as not fitting. */
    MOST_TRIES = 100 * 1000,
};

struct packing {
    device_list devices;
    request_list requests;
    size_t *order;   /**< The requests by type, the largest first, and those apart last. */
    unsigned *room;  /**< By device. */
    bool *has_apart; /**< By device. */
    size_t *chosen;
    size_t tries;
};

void resources_init(struct resources *resources, device_list devices) {
    *resources = (struct resources){0};
    resources_replace(resources, devices);
}

void resources_replace(struct resources *resources, device_list devices) {
    free(resources->used);
    resources->devices = devices;
    resources->used = memory_alloc(devices.count, sizeof *resources->used);
}

/** How many slots of `device` the request takes. Nobody chose how many a GPU that was found has, so
 *  all of it is enough for any request. */
static unsigned cost(const struct resource_request *request, const struct device *device) {
    bool takes_all = request->slots > device->slots ? device->is_found : request->is_whole;
    return takes_all ? device->slots : request->slots;
}

static int compare_requests(const void *left_index, const void *right_index, void *all) {
    const struct resource_request *left =
        (struct resource_request *)all + *(const size_t *)left_index;
    const struct resource_request *right =
        (struct resource_request *)all + *(const size_t *)right_index;
    int order = strcmp(left->type, right->type);
    if (order == 0 && left->is_apart != right->is_apart) {
        order = left->is_apart ? 1 : -1;
    }
    if (order == 0 && left->slots != right->slots) {
        order = left->slots > right->slots ? -1 : 1;
    }
    return order ? order : (left > right ? 1 : -1);
}

/** The device that has most room for `request`, but less than `below`; or the count of devices. */
static size_t roomiest(const struct packing *packing, const struct resource_request *request,
                       unsigned below) {
    size_t best = packing->devices.count;
    for (size_t i = 0; i < packing->devices.count; i++) {
        unsigned room = packing->room[i];
        if (room >= cost(request, &packing->devices.items[i]) && room < below &&
            !(request->is_apart && packing->has_apart[i]) &&
            (best == packing->devices.count || room > packing->room[best]) &&
            strcmp(packing->devices.items[i].type, request->type) == 0) {
            best = i;
        }
    }
    return best;
}

/* Places the requests from `first` to `end`. Of devices with equal room only one need be tried. */
static bool pack(struct packing *packing, size_t first, size_t end) {
    if (first == end) {
        return true;
    }
    const struct resource_request *request = &packing->requests.items[packing->order[first]];
    for (unsigned below = UINT_MAX; packing->tries++ < MOST_TRIES;) {
        size_t device = roomiest(packing, request, below);
        if (device == packing->devices.count) {
            break;
        }
        below = packing->room[device];
        packing->chosen[packing->order[first]] = device;
        packing->room[device] -= cost(request, &packing->devices.items[device]);
        packing->has_apart[device] = request->is_apart;
        if (pack(packing, first + 1, end)) {
            return true;
        }
        packing->room[device] = below;
        packing->has_apart[device] = false;
        /* Those that follow are just like this one, so another device would not help. */
        if (request->is_apart) {
            break;
        }
    }
    return false;
}

bool resources_choose(const struct resources *resources, request_list requests, bool as_if_idle,
                      size_t *chosen) {
    struct packing packing = {.devices = resources->devices, .requests = requests};
    packing.chosen = chosen;
    packing.order = memory_alloc(requests.count, sizeof *packing.order);
    packing.room = memory_alloc(resources->devices.count, sizeof *packing.room);
    packing.has_apart = memory_alloc(resources->devices.count, sizeof *packing.has_apart);
    for (size_t i = 0; i < requests.count; i++) {
        packing.order[i] = i;
    }
    qsort_r(packing.order, requests.count, sizeof(size_t), compare_requests, requests.items);
    for (size_t i = 0; i < resources->devices.count; i++) {
        packing.room[i] = resources->devices.items[i].slots - (as_if_idle ? 0 : resources->used[i]);
    }
    bool fits = true;
    for (size_t first = 0, end = 0; fits && first < requests.count; first = end) {
        const char *type = requests.items[packing.order[first]].type;
        while (end < requests.count && strcmp(requests.items[packing.order[end]].type, type) == 0) {
            end++;
        }
        fits = pack(&packing, first, end);
    }
    free(packing.order);
    free(packing.room);
    free(packing.has_apart);
    return fits;
}

const char *resources_scarce_type(const struct resources *resources, request_list requests) {
    size_t *chosen = memory_alloc(requests.count, sizeof *chosen);
    request_list first = {requests.items, 1};
    while (first.count < requests.count && resources_choose(resources, first, false, chosen)) {
        first.count++;
    }
    free(chosen);
    return first.items[first.count - 1].type;
}

void resources_take(struct resources *resources, request_list requests, const size_t *chosen) {
    for (size_t i = 0; i < requests.count; i++) {
        resources->used[chosen[i]] +=
            cost(&requests.items[i], &resources->devices.items[chosen[i]]);
    }
}

void resources_release(struct resources *resources, request_list requests, const size_t *chosen) {
    for (size_t i = 0; i < requests.count; i++) {
        resources->used[chosen[i]] -=
            cost(&requests.items[i], &resources->devices.items[chosen[i]]);
    }
}

/** NULL unless it is the number of GPUs that falls short. */
static const char *explain_gpus(const struct resources *resources, struct arena *arena,
                                request_list requests) {
    size_t wanted = 0;
    size_t present = 0;
    for (size_t i = 0; i < requests.count; i++) {
        wanted += requests.items[i].is_apart;
    }
    for (size_t i = 0; i < resources->devices.count; i++) {
        const struct device *device = &resources->devices.items[i];
        present += device->slots && strcmp(device->type, DEVICE_GPUS) == 0;
    }
    bool are_found = resources->devices.count && resources->devices.items[0].is_found;
    if (resources->why_none) {
        wanted = wanted ? wanted : requests.count;
        return arena_format(arena, "needs %zu GPU%s, and none was found: %s", wanted,
                            number_plural(wanted), resources->why_none);
    }
    if (wanted > present) {
        return arena_format(arena, "needs %zu GPU%s, and %s %zu", wanted, number_plural(wanted),
                            are_found ? "tare may use" : "the resource file has", present);
    }
    return are_found ? arena_format(arena,
                                    "its resource groups do not fit on %zu GPU%s all at once; "
                                    "--tests-per-gpu gives each more slots",
                                    present, number_plural(present))
                     : NULL;
}

static const char *explain_file(const struct resources *resources, struct arena *arena,
                                request_list requests) {
    for (size_t i = 0; i < requests.count; i++) {
        const struct resource_request *request = &requests.items[i];
        bool known = false;
        unsigned most = 0;
        for (size_t j = 0; j < resources->devices.count; j++) {
            const struct device *device = &resources->devices.items[j];
            if (strcmp(device->type, request->type) == 0) {
                known = true;
                most = device->slots > most ? device->slots : most;
            }
        }
        if (!known) {
            return arena_format(arena, "needs %s, and the resource file has none", request->type);
        }
        if (most < request->slots) {
            return arena_format(arena, "needs %u slot%s of one of the %s, and the largest has %u",
                                request->slots, number_plural(request->slots), request->type, most);
        }
    }
    return "its resource groups do not fit on the resource file's devices all at once";
}

const char *resources_explain(const struct resources *resources, struct arena *arena,
                              request_list requests) {
    const char *reason = explain_gpus(resources, arena, requests);
    reason = reason ? reason : explain_file(resources, arena, requests);
    return resources->skips_unavailable
               ? reason
               : arena_format(arena, "%s; --skip-unavailable skips such a test", reason);
}

void resources_destroy(struct resources *resources) {
    free(resources->used);
    *resources = (struct resources){0};
}
