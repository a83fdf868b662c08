/* Tells a test which devices it was given. */
#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "plan/resources.h"

#include <ctype.h>

enum {
    HIGHEST_NUMBER = 1023 /* No machine has more GPUs. */
};

struct grant {
    struct arena *arena;
    device_list devices;
    request_list requests;
    const size_t *chosen;
    index_list shown; /**< The devices that the test sees, each once, in order. */
};

/** Where `device` is among those that are shown; or their count. */
static size_t place_of(const struct grant *grant, size_t device) {
    size_t place = 0;
    while (place < grant->shown.count && grant->shown.items[place] != device) {
        place++;
    }
    return place;
}

static const char *describe_type(const struct grant *grant, size_t first, size_t end,
                                 const char *type) {
    struct buffer entry = {0};
    buffer_format(&entry, "CTEST_RESOURCE_GROUP_%u_", grant->requests.items[first].group);
    for (const char *letter = type; *letter; letter++) {
        buffer_put(&entry, (char)toupper((unsigned char)*letter));
    }
    char separator = '=';
    for (size_t i = first; i < end; i++) {
        const struct resource_request *request = &grant->requests.items[i];
        if (strcmp(request->type, type) == 0) {
            const char *id =
                request->is_renumbered
                    ? arena_format(grant->arena, "%zu", place_of(grant, grant->chosen[i]))
                    : grant->devices.items[grant->chosen[i]].id;
            buffer_format(&entry, "%cid:%s,slots:%u", separator, id, request->slots);
            separator = ';';
        }
    }
    return buffer_finish(&entry, grant->arena);
}

static void add_groups(const struct grant *grant, string_list *entries) {
    struct arena *arena = grant->arena;
    request_list requests = grant->requests;
    unsigned groups = 0;
    for (size_t first = 0, end = 0; first < requests.count; first = end, groups++) {
        string_list types = {0};
        for (; end < requests.count && requests.items[end].group == requests.items[first].group;
             end++) {
            LIST_PUSH(arena, &types, requests.items[end].type);
        }
        strings_sort_unique(&types);
        strings_format(arena, entries, "CTEST_RESOURCE_GROUP_%u=%s", requests.items[first].group,
                       strings_join(arena, types, ","));
        for (size_t i = 0; i < types.count; i++) {
            LIST_PUSH(arena, entries, describe_type(grant, first, end, types.items[i]));
        }
    }
    strings_format(arena, entries, "CTEST_RESOURCE_GROUP_COUNT=%u", groups);
}

/** `entry` with the values that all the shown devices have for its variable. */
static const char *join_values(const struct grant *grant, const char *entry) {
    size_t name_length = strcspn(entry, "=");
    if (!entry[name_length]) {
        return entry;
    }
    string_list values = {0};
    for (size_t i = 0; i < grant->shown.count; i++) {
        const char *own =
            environment_find(grant->devices.items[grant->shown.items[i]].visibility, entry);
        const char *value = own && own[name_length] ? own + name_length + 1 : NULL;
        if (value && strcmp(value, DEVICE_PLACE) == 0) {
            value = arena_format(grant->arena, "%zu", i);
        }
        if (value && !strings_contain(values, value)) {
            LIST_PUSH(grant->arena, &values, value);
        }
    }
    return arena_format(grant->arena, "%.*s=%s", (int)name_length, entry,
                        strings_join(grant->arena, values, ","));
}

static void add_visibility(const struct grant *grant, string_list *entries) {
    string_list variables = grant->shown.count
                                ? grant->devices.items[grant->shown.items[0]].visibility
                                : (string_list){0};
    for (size_t i = 0; i < variables.count; i++) {
        LIST_PUSH(grant->arena, entries, join_values(grant, variables.items[i]));
    }
}

/** The GPU with that number; or one like `model`, if tare does not use it. */
static struct device numbered_device(const struct grant *grant, struct device model,
                                     const char *number) {
    for (size_t i = 0; i < grant->devices.count; i++) {
        if (string_equal(grant->devices.items[i].number, number)) {
            return grant->devices.items[i];
        }
    }
    struct device device = {.id = number};
    for (size_t i = 0; i < model.visibility.count; i++) {
        const char *entry = model.visibility.items[i];
        const char *value = text_after(entry, "=");
        LIST_PUSH(grant->arena, &device.visibility,
                  string_equal(value, model.id)
                      ? arena_format(grant->arena, "%.*s%s", (int)(value - entry), entry, number)
                      : entry);
    }
    return device;
}

/* Some suites pass a group's id to cudaSetDevice(), and others copy it into CUDA_VISIBLE_DEVICES.
 * Both work only if it is the GPU's number, and the test sees all the GPUs up to that one. */
static void show_by_number(struct grant *grant, string_list *entries) {
    struct arena *arena = grant->arena;
    size_t *numbers = ARENA_NEW(arena, size_t, grant->requests.count);
    size_t last = 0;
    for (size_t i = 0; i < grant->requests.count; i++) {
        const struct resource_request *request = &grant->requests.items[i];
        const char *text = grant->devices.items[grant->chosen[i]].number;
        uint64_t number = 0;
        if (request->is_apart || request->is_renumbered || !text ||
            !number_parse_whole(text, HIGHEST_NUMBER, &number)) {
            return;
        }
        numbers[i] = (size_t)number;
        last = numbers[i] > last ? numbers[i] : last;
    }
    struct device model = grant->devices.items[grant->chosen[0]];
    struct grant by_number = {arena, {0}, grant->requests, numbers, {0}};
    for (size_t i = 0; i <= last; i++) {
        const char *number = arena_format(arena, "%zu", i);
        LIST_PUSH(arena, &by_number.devices, numbered_device(grant, model, number));
        by_number.devices.items[i].id = number;
        LIST_PUSH(arena, &by_number.shown, i);
    }
    /* The numbers of GPUs that have other names are nvidia-smi's. */
    if (strcmp(model.id, model.number) != 0) {
        LIST_PUSH(arena, entries, "CUDA_DEVICE_ORDER=PCI_BUS_ID");
    }
    *grant = by_number;
}

string_list resources_show_all(const struct resources *resources, struct arena *arena) {
    struct grant grant = {.arena = arena, .devices = resources->devices};
    for (size_t i = 0; i < resources->devices.count; i++) {
        if (resources->devices.items[i].visibility.count && resources->devices.items[i].slots) {
            LIST_PUSH(arena, &grant.shown, i);
        }
    }
    string_list entries = {0};
    add_visibility(&grant, &entries);
    return entries;
}

string_list resources_environment(const struct resources *resources, struct arena *arena,
                                  request_list requests, const size_t *chosen) {
    struct grant grant = {arena, resources->devices, requests, chosen, {0}};
    bool has_groups = false;
    for (size_t i = 0; i < requests.count; i++) {
        const struct device *device = &resources->devices.items[chosen[i]];
        has_groups |= !device->is_found || !requests.items[i].is_apart;
        if (device->visibility.count && (device->is_found || requests.items[i].is_apart) &&
            place_of(&grant, chosen[i]) == grant.shown.count) {
            LIST_PUSH(arena, &grant.shown, chosen[i]);
        }
    }
    string_list entries = {0};
    if (has_groups) {
        show_by_number(&grant, &entries);
        add_groups(&grant, &entries);
    }
    add_visibility(&grant, &entries);
    return entries;
}
