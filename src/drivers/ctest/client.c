#include "drivers/ctest/client.h"

#include "base/number.h"
#include "base/text.h"
#include "base/time_of_day.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "os/text_file.h"
#include "report/cdash/cdash.h"

#include <limits.h>
#include <strings.h>

enum {
    LARGEST_TAG_FILE = 64 * 1024,
    WHOLE_BUILD = CTEST_STEP_START | CTEST_STEP_CONFIGURE | CTEST_STEP_BUILD | CTEST_STEP_COVERAGE |
                  CTEST_STEP_SUBMIT,
};

static const char *const models[] = {"Experimental", "Nightly", "Continuous", NULL};

/* By bit. */
static const char *const step_names[] = {"Start",    "Update",   "Configure", "Build", "Test",
                                         "Coverage", "MemCheck", "Notes",     "Submit"};

string_list client_name_steps(struct arena *arena, unsigned steps) {
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(step_names); i++) {
        STRINGS_ADD(arena, &names, steps & 1U << i ? step_names[i] : NULL);
    }
    return names;
}

/** 0 if there is none of that name. */
static unsigned find_step(const char *name) {
    for (size_t i = 0; i < COUNT_OF(step_names); i++) {
        if (strcasecmp(name, step_names[i]) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

static bool read_step(struct arena *arena, const char *name, struct client *client,
                      struct error *err) {
    unsigned steps = strcasecmp(name, "all") == 0 ? CTEST_STEPS_ALL : find_step(name);
    client->steps |= steps;
    return steps || FAIL(err, "-T: there is no step \"%s\"; there are %s, and all", name,
                         strings_join(arena, client_name_steps(arena, CTEST_STEPS_ALL), ", "));
}

/** A model with one step, or with none for all the usual ones. */
static bool read_kind(const char *kind, struct client *client, struct error *err) {
    client->model = models[0];
    struct slice rest = slice_of(kind);
    for (size_t i = 0; models[i] && rest.data == kind; i++) {
        client->model = slice_take(&rest, models[i]) ? models[i] : client->model;
    }
    unsigned whole = WHOLE_BUILD | (client->model == models[0] ? 0 : CTEST_STEP_UPDATE);
    unsigned steps = strcmp(rest.data, "MemoryCheck") == 0 ? whole | CTEST_STEP_MEMCHECK
                     : rest.data == kind                   ? 0
                     : !rest.length                        ? whole | CTEST_STEP_TEST
                     : strcmp(rest.data, "Purify") == 0    ? CTEST_STEP_MEMCHECK
                                                           : find_step(rest.data);
    client->steps |= steps;
    return steps || FAIL(err,
                         "-D: \"%s\" is not Experimental, Nightly or Continuous, alone or with a "
                         "step as in NightlyTest, nor VAR=VALUE",
                         kind);
}

static bool read_model(const char *model, struct client *client, struct error *err) {
    for (size_t i = 0; models[i]; i++) {
        if (strcasecmp(model, models[i]) == 0) {
            client->model = models[i];
            return true;
        }
    }
    return FAIL(err, "-M: \"%s\" is not Experimental, Nightly or Continuous", model);
}

/** `value` is NULL for a flag that takes none. */
static bool read_flag(struct arena *arena, const char *flag, const char *value,
                      struct client *client, struct error *err) {
    unsigned step = strings_contain(STRINGS("-A", "--add-notes"), flag) ? CTEST_STEP_NOTES
                    : strcmp(flag, "--extra-submit") == 0               ? CTEST_STEP_SUBMIT
                                                                        : 0;
    client->steps |= step;
    client->is_for_tomorrow |= strcmp(flag, "--tomorrow-tag") == 0;
    if (value && strings_contain(STRINGS("--group", "--track"), flag)) {
        client->group = value[0] ? value : NULL;
    } else if (value && strcmp(flag, "--source-dir") == 0) {
        client->source = path_absolute(arena, value);
    } else if (value && strcmp(flag, "--submit-index") == 0 &&
               !number_parse_whole(value, INT_MAX, &client->index)) {
        return FAIL(err, "--submit-index: \"%s\" is not a whole number", value);
    }
    bool is_for_last = step || text_starts_with(flag, "--http");
    STRINGS_ADD(arena, is_for_last ? &client->for_last : &client->for_all, flag, value);
    return true;
}

bool client_read(struct arena *arena, const struct ctest_client *typed, struct client *client,
                 struct error *err) {
    *client = (struct client){.model = models[0]};
    bool ok = true;
    for (size_t i = 0; ok && i < typed->kinds.count; i++) {
        ok = read_kind(typed->kinds.items[i], client, err);
    }
    for (size_t i = 0; ok && i < typed->steps.count; i++) {
        ok = read_step(arena, typed->steps.items[i], client, err);
    }
    for (size_t i = 0; ok && i < typed->words.count; i++) {
        const char *word = typed->words.items[i];
        size_t length = strcspn(word, "= ");
        const char *value = word[length] ? word + length + 1 : NULL;
        if (!value && !strings_contain(STRINGS("--tomorrow-tag", "--http1.0"), word)) {
            value = typed->words.items[++i];
        }
        ok = read_flag(arena, arena_copy(arena, word, length), value, client, err);
    }
    return ok && (!typed->model || read_model(typed->model, client, err));
}

static bool read_tag(struct ctest_invocation *invocation, const char *path, struct error *err) {
    struct buffer text = {0};
    bool ok = !path_exists(path) || text_read_file(path, LARGEST_TAG_FILE, &text, err);
    struct slice rest = buffer_slice(&text);
    const char **lines[] = {&invocation->tag, &invocation->group};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct slice line = {"", 0};
        line = ok && text_next_line(&rest, &line) ? text_trim(line) : line;
        *lines[i] =
            line.length ? arena_copy(&invocation->driver->arena, line.data, line.length) : NULL;
    }
    buffer_destroy(&text);
    return ok &&
           (!invocation->tag || (!strchr(invocation->tag, '/') && invocation->tag[0] != '.') ||
            FAIL(err, "%s:1: this is no tag; remove the file to start a new one", path));
}

static bool write_tag(struct ctest_invocation *invocation, const struct client *client,
                      const char *path, struct error *err) {
    struct arena *arena = &invocation->driver->arena;
    struct ctest_settings settings = {0};
    const char *stamp =
        ctest_invocation_read_keys(invocation, &settings, err)
            ? cdash_stamp(arena, time(NULL) + (client->is_for_tomorrow ? SECONDS_A_DAY : 0),
                          client->model, ctest_settings_value(&settings, "NightlyStartTime"), err)
            : NULL;
    if (!stamp) {
        return false;
    }
    invocation->tag = arena_copy(arena, stamp, (size_t)(strrchr(stamp, '-') - stamp));
    const char *text =
        arena_format(arena, "%s\n%s\n%s\n", invocation->tag, invocation->group, client->model);
    return file_make_folders(path_folder(arena, path), err) &&
           file_write(path, slice_of(text), err);
}

bool client_find_tag(struct ctest_invocation *invocation, const struct client *client,
                     struct error *err) {
    const char *path = ctest_invocation_path(invocation, "Testing/TAG");
    if (!read_tag(invocation, path, err)) {
        return false;
    }
    invocation->group = client->group                          ? client->group
                        : invocation->tag && invocation->group ? invocation->group
                                                               : client->model;
    return invocation->tag || write_tag(invocation, client, path, err);
}
