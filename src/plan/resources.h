/* Hands out slots of devices, such as GPUs, to tests that ask for them. The scheduler and the
 * placement call it. */
#pragma once

#include "model/catalog.h"

struct resources {
    device_list devices;
    unsigned *used;         /**< Slots in use, by device. */
    unsigned cores;         /**< For tests that want affinity; 0 if none has to wait for some. */
    const char *why_none;   /**< If GPUs were looked for in vain. */
    bool skips_unavailable; /**< A test that does not fit is a skip, not an error. */
};

void resources_init(struct resources *resources, device_list devices);

/** Puts other devices in place of those that there are, of which none may be in use. */
void resources_replace(struct resources *resources, device_list devices);

/** Chooses a device for each request, into `chosen`, so that all fit at once beside what is in use
 *  (or, with `as_if_idle`, on idle devices). Like ctest it prefers the device with most room. */
bool resources_choose(const struct resources *resources, request_list requests, bool as_if_idle,
                      size_t *chosen);

/** Of requests that do not fit now: the first type of device that is short. */
const char *resources_scarce_type(const struct resources *resources, request_list requests);

void resources_take(struct resources *resources, request_list requests, const size_t *chosen);
void resources_release(struct resources *resources, request_list requests, const size_t *chosen);

/** Says why `requests` do not fit even on idle devices. */
const char *resources_explain(const struct resources *resources, struct arena *arena,
                              request_list requests);

/** The variables that tell a test what it was given: CTEST_RESOURCE_GROUP_, and the visibility of
 *  its devices. Groups on the devices of a resource file get only the first, as in ctest. */
string_list resources_environment(const struct resources *resources, struct arena *arena,
                                  request_list requests, const size_t *chosen);

/** The entries that show a program all the GPUs. */
string_list resources_show_all(const struct resources *resources, struct arena *arena);

void resources_destroy(struct resources *resources);
