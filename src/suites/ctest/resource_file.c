#include "suites/ctest/resource_file.h"

#include "base/number.h"
#include "os/text_file.h"
#include "suites/ctest/cmake_syntax.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>

enum {
    LARGEST_FILE = 16 << 20,
    MOST_REQUESTS = 4096,
};

static bool is_identifier(const char *text) {
    return text[0] && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

static bool is_type_name(const char *text) {
    return is_identifier(text) && !isdigit((unsigned char)text[0]);
}

static bool read_device(struct arena *arena, const char *type, const json_t *object,
                        device_list *devices, struct error *err) {
    const char *id = json_string_value(json_object_get(object, "id"));
    const json_t *slots = json_object_get(object, "slots");
    if (!id || !is_identifier(id)) {
        return FAIL(err, "\"id\" must be a string of lower-case letters, digits and _");
    }
    json_int_t count = !slots ? 1 : json_is_integer(slots) ? json_integer_value(slots) : -1;
    if (count < 0 || count > INT_MAX) {
        return FAIL(err, "\"slots\" must be a whole number from 0 to %d", INT_MAX);
    }
    LIST_PUSH(
        arena, devices,
        (struct device){.type = type, .id = arena_string(arena, id), .slots = (unsigned)count});
    return true;
}

static bool read_type(struct arena *arena, const char *type, const json_t *array,
                      device_list *devices, struct error *err) {
    if (!is_type_name(type) || !json_is_array(array)) {
        return FAIL(
            err, "\"%s\" must be named in lower-case letters, digits and _, and be an array", type);
    }
    struct table ids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(array); i++) {
        ok = (read_device(arena, type, json_array_get(array, i), devices, err) &&
              (!table_put(&ids, devices->items[devices->count - 1].id, &ids) ||
               FAIL(err, "its id is used twice"))) ||
             FAIL_AT(err, "%s[%zu]", type, i);
    }
    table_destroy(&ids);
    return ok;
}

static bool read_document(struct arena *arena, const json_t *root, device_list *devices,
                          struct error *err) {
    const json_t *version = json_object_get(root, "version");
    const json_t *minor = json_object_get(version, "minor");
    if (json_integer_value(json_object_get(version, "major")) != 1 || !json_is_integer(minor) ||
        json_integer_value(minor) != 0) {
        return FAIL(err, "\"version\" must be {\"major\": 1, \"minor\": 0}");
    }
    const json_t *local = json_object_get(root, "local");
    json_t *machine = json_array_get(local, 0);
    if (!json_is_array(local) || json_array_size(local) > 1 ||
        (machine && !json_is_object(machine))) {
        return FAIL(err, "\"local\" must be an array of one object");
    }
    const char *type = NULL;
    json_t *array = NULL;
    json_object_foreach (machine, type, array) {
        if (!read_type(arena, arena_string(arena, type), array, devices, err)) {
            return false;
        }
    }
    return true;
}

bool resource_file_read(struct arena *arena, const char *path, device_list *devices,
                        struct error *err) {
    struct buffer text = {0};
    bool ok = text_read_file(path, LARGEST_FILE, &text, err);
    json_error_t syntax;
    json_t *root = json_loadb(buffer_string(&text), text.length, JSON_REJECT_DUPLICATES, &syntax);
    ok = ok && (root ? read_document(arena, root, devices, err) || FAIL_AT(err, "%s", path)
                     : FAIL(err, "%s:%d: not valid JSON: %s", path, syntax.line, syntax.text));
    json_decref(root);
    buffer_destroy(&text);
    return ok;
}

/** Parses "[COUNT,]TYPE:SLOTS,..." into the requests of one group, and how often it is meant. */
static bool parse_group(struct arena *arena, const char *text, request_list *group,
                        uint64_t *count) {
    char *rest = arena_string(arena, text);
    *count = 1;
    for (char *item; (item = strsep(&rest, ","));) {
        char *colon = strchr(item, ':');
        uint64_t slots = 0;
        if (colon) {
            *colon = '\0';
            if (!is_type_name(item) || !number_parse_whole(colon + 1, INT_MAX, &slots)) {
                return false;
            }
            LIST_PUSH(arena, group,
                      (struct resource_request){.type = item, .slots = (unsigned)slots});
        } else if (item[0] && (group->count || !number_parse_whole(item, INT_MAX, count))) {
            return false;
        }
    }
    return group->count > 0;
}

bool resource_groups_parse(struct arena *arena, const char *text, request_list *requests,
                           struct error *err) {
    string_list descriptions = {0};
    cmake_split_list(arena, text, &descriptions);
    *requests = (request_list){0};
    unsigned number = 0;
    for (size_t i = 0; i < descriptions.count; i++) {
        request_list group = {0};
        uint64_t count = 0;
        if (!parse_group(arena, descriptions.items[i], &group, &count)) {
            return FAIL(err, "\"%s\" is not of the form [COUNT,]TYPE:SLOTS,...",
                        descriptions.items[i]);
        }
        if (requests->count + count * group.count > MOST_REQUESTS) {
            return FAIL(err, "it makes more requests than the limit of %d", MOST_REQUESTS);
        }
        for (; count > 0; count--, number++) {
            for (size_t j = 0; j < group.count; j++) {
                group.items[j].group = number;
                LIST_PUSH(arena, requests, group.items[j]);
            }
        }
    }
    return true;
}
