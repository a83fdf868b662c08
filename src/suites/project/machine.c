#include "suites/project/machine.h"

#include "base/text.h"
#include "os/path_lookup.h"
#include "process/pool/ask.h"

#include <stdlib.h>

enum {
    GIT_SECONDS = 10
};

/** NULL if it is unset or empty. */
static const char *variable(const char *name) {
    const char *value = name ? getenv(name) : NULL;
    return value && value[0] ? value : NULL;
}

static const struct service {
    const char *request;        /**< Holds the pull request's number, if this is one. */
    const char *request_branch; /**< And this the branch that it comes from. */
    const char *branches[2];
} services[] = {
    {"GITHUB_REF", "GITHUB_HEAD_REF", {"GITHUB_REF_NAME", "GITHUB_REF"}},
    {"CI_MERGE_REQUEST_IID",
     "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
     {"CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"}},
    {"CIRCLE_PULL_REQUEST", NULL, {"CIRCLE_BRANCH", "CIRCLE_TAG"}},
    {"TRAVIS_PULL_REQUEST", "TRAVIS_PULL_REQUEST_BRANCH", {"TRAVIS_BRANCH", NULL}},
    /* Jenkins comes last, since its names are common ones. */
    {"CHANGE_ID", "CHANGE_BRANCH", {"BRANCH_NAME", "GIT_BRANCH"}},
};

/** "12" of "12", "refs/pull/12/merge" or "https://host/a/b/pull/12". NULL for no pull request. */
static const char *request_number(struct arena *arena, const struct service *service) {
    const char *text = variable(service->request);
    if (!text || strcmp(text, "false") == 0 ||
        (strncmp(text, "refs/", 5) == 0 && strncmp(text, "refs/pull/", 10) != 0)) {
        return variable(service->request_branch) ? "" : NULL;
    }
    text = text_ends_with(text, "/merge") || text_ends_with(text, "/head")
               ? path_folder(arena, text)
               : text;
    return path_name(text);
}

static const char *branch_of(struct arena *arena, const struct service *service) {
    static const char *const prefixes[] = {"refs/heads/", "refs/tags/", "refs/remotes/", "origin/"};
    const char *number = request_number(arena, service);
    const char *name = number ? variable(service->request_branch) : NULL;
    for (size_t i = 0; !name && i < COUNT_OF(service->branches); i++) {
        name = variable(service->branches[i]);
    }
    if (!name) {
        return NULL;
    }
    struct slice branch = slice_of(name);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        slice_take(&branch, prefixes[i]);
    }
    return number ? arena_format(arena, "pr%s-%s", number, branch.data) : branch.data;
}

const char *machine_branch(struct pool *pool, struct arena *arena, const char *folder) {
    const char *branch = NULL;
    for (size_t i = 0; !branch && i < COUNT_OF(services); i++) {
        branch = branch_of(arena, &services[i]);
    }
    const char *git = branch ? NULL : path_find_program(arena, "git");
    const char *commands[] = {"symbolic-ref", "rev-parse"};
    for (size_t i = 0; git && !branch && i < COUNT_OF(commands); i++) {
        struct step step = {.command = STRINGS(git, commands[i], "--short", "HEAD"),
                            .folder = folder};
        branch = ask_for_text(pool, arena, (struct question){.step = step, .timeout = GIT_SECONDS},
                              ERROR_IGNORED);
    }
    return branch && branch[0] ? branch : NULL;
}

const char *machine_pull_request(struct arena *arena) {
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        const char *number = request_number(arena, &services[i]);
        if (number && number[0] && !number[strspn(number, "0123456789")]) {
            return number;
        }
    }
    return NULL;
}
