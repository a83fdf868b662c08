/* Sends a dashboard's files one by one, and believes only CDash's own word that they arrived.
 *
 * CDash adds each file to an unfinished build, and replaces a finished one. So no file is simply
 * sent again if it may have arrived: the build is finished, and all its files are sent anew. */
#include "os/clock.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/path_lookup.h"
#include "report/cdash/answer.h"
#include "report/cdash/dashboard.h"
#include "report/cdash/http.h"
#include "store/store.h"

#include <errno.h>
#include <math.h>
#include <md5.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

enum {
    LONGEST_QUOTE = 400,
    LONGEST_DELAY = 120,
    PIECE_SIZE = 64 * 1024,
};

const struct cdash_patience CDASH_USUAL_PATIENCE = {.timeout = 120, .retries = 3, .delay = 1};

struct submission {
    struct arena *arena;
    const struct cdash_request *request;
    const struct cdash_patience *patience;
    const char *url;
    const char *token;
    struct http http;
    struct dashboard dashboard;
    size_t files;         /**< Without Done.xml. */
    const char *build_id; /**< As the last answer had it, before its file was parsed. */
    bool has_begun;       /**< The server may have an unfinished build. */
    bool must_start_over;
    const char *last_warning;
};

static const char *hide(const struct submission *submission, const char *text) {
    return secret_hide_all(submission->arena, text, submission->token, submission->url);
}

static void say(const struct submission *submission, const char *text) {
    if (submission->request->note) {
        submission->request->note(submission->request->context, hide(submission, text));
    }
}

/** ": " and the start of a server's text, or nothing. Cutting first could leave half a token. */
static const char *quote(const struct submission *submission, const char *text) {
    if (!text) {
        return "";
    }
    text = hide(submission, text);
    return arena_format(submission->arena, ": %.*s%s", LONGEST_QUOTE, text,
                        strlen(text) > LONGEST_QUOTE ? "..." : "");
}

static bool prepare(struct submission *submission, struct error *err) {
    return (submission->url ||
            FAIL(err, "there is no address to submit to; give one as `tare ci --submit=URL` or "
                      "`tare submit --url URL`, as `cdash` "
                      "in tare.lua, or as CTEST_SUBMIT_URL in CTestConfig.cmake")) &&
           secret_find_token(submission->arena, submission->request->token_file, &submission->token,
                             err) &&
           http_check_url(submission->url, err) && http_open(&submission->http, err);
}

static const char *address_of(struct submission *submission, const struct part *part) {
    const struct build *build = &submission->dashboard.build;
    struct buffer url = {0};
    MD5_CTX sum;
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Init(&sum);
    for (uint64_t at = part->start; at < part->end; at += PIECE_SIZE, url.length = 0) {
        size_t count = part->end - at < PIECE_SIZE ? (size_t)(part->end - at) : PIECE_SIZE;
        spool_read(&submission->dashboard.xml.spool, at, count, &url);
        MD5Update(&sum, (const uint8_t *)url.data, url.length);
    }
    char *name = arena_format(submission->arena, "%s___%s___%s___XML___%s", build->site,
                              build->name, build->stamp, part->name);
    /* A branch's name may hold slashes, and a file's may not. */
    for (char *slash; (slash = strpbrk(name, "/\\"));) {
        *slash = '_';
    }
    buffer_append(&url, submission->url, strcspn(submission->url, "#"));
    http_add_parameter(&url, "FileName", name);
    http_add_parameter(&url, "build", build->name);
    http_add_parameter(&url, "site", build->site);
    http_add_parameter(&url, "stamp", build->stamp);
    http_add_parameter(&url, "MD5", MD5End(&sum, digest));
    return buffer_finish(&url, submission->arena);
}

static const char *advise(const struct submission *submission, const struct http_reply *reply) {
    if (reply->status == 401 || reply->status == 403) {
        return reply->lost_token
                   ? "; the token is not sent on after a redirect, so give that address"
               : submission->token ? "; check the token"
                                   : "; give a token with --token-file or $CDASH_TOKEN";
    }
    return reply->status == 404 ? "; check the address and the project's name" : "";
}

static bool judge(struct submission *submission, struct http_reply *reply, struct error *err) {
    struct cdash_answer answer = cdash_read_answer(submission->arena, reply->body);
    const char *text = quote(submission, answer.message);
    reply->may_pass = reply->status / 100 == 5;
    if (reply->status != 200) {
        return FAIL(err, "HTTP %ld%s%s", reply->status, text, advise(submission, reply));
    }
    if (!answer.is_cdash) {
        return FAIL(err, "HTTP 200, but with %s%s; check the address, and any proxy on the way",
                    answer.is_page ? "a web page, perhaps a login page, and not CDash's answer"
                    : *text        ? "something other than CDash's answer"
                                   : "an empty answer",
                    text);
    }
    if (!answer.status || strcasecmp(answer.status, "OK") != 0) {
        return FAIL(err, "CDash's status is %s%s",
                    answer.status ? quote(submission, answer.status) + 2 : "missing", text);
    }
    submission->build_id = answer.build_id ? answer.build_id : submission->build_id;
    if (*text && (!submission->last_warning || strcmp(text, submission->last_warning) != 0)) {
        say(submission, arena_format(submission->arena, "CDash says%s", text));
        submission->last_warning = text;
    }
    return true;
}

static bool wait_for(double seconds, struct error *err) {
    double deadline = clock_now() + seconds;
    while (!interrupt_signal() && clock_now() < deadline) {
        poll(NULL, 0, clock_poll_timeout(fmin(deadline, clock_now() + 0.05)));
    }
    return !interrupt_signal() || FAIL(err, "interrupted");
}

static bool try_once(struct submission *submission, const struct http_request *request,
                     struct http_reply *reply, struct error *err) {
    return (http_put(&submission->http, submission->arena, request, reply, err) &&
            judge(submission, reply, err)) ||
           (reply->moved_to &&
            FAIL_AT(err, "redirected to %s", quote(submission, reply->moved_to) + 2));
}

/** `retries` are those of this file so far. Fails if it is time to give up. */
static bool wait_to_retry(struct submission *submission, const struct part *part,
                          const struct http_reply *reply, int retries, struct error *err) {
    const struct cdash_patience *patience = submission->patience;
    if (!reply->may_pass || retries >= patience->retries) {
        return retries && FAIL_AT(err, "after %d tries", retries + 1);
    }
    double delay = fmax(ldexp(patience->delay, retries), reply->retry_after);
    delay = fmin(delay, fmax(LONGEST_DELAY, patience->delay));
    say(submission, arena_format(submission->arena, "%s: %s; trying again in %s", part->name,
                                 err->message, number_duration(delay).text));
    return wait_for(delay, err);
}

/** Also returns true if it has set `must_start_over`. */
static bool send_part(struct submission *submission, size_t index, int *retries,
                      struct error *err) {
    const struct part *part = &submission->dashboard.parts.items[index];
    struct http_request request = {.url = address_of(submission, part),
                                   .token = submission->token,
                                   .spool = &submission->dashboard.xml.spool,
                                   .start = part->start,
                                   .end = part->end,
                                   .timeout = submission->patience->timeout};
    if ((errno = request.spool->error)) {
        return FAIL_ERRNO(err, "cannot use a temporary file in %s", request.spool->folder);
    }
    for (struct http_reply reply; !try_once(submission, &request, &reply, err);) {
        /* CDash can also fail after it has stored a file, and a gateway while it does so. */
        bool may_have_arrived = reply.was_sent && reply.status / 100 != 4 && reply.status != 503;
        submission->has_begun |= may_have_arrived;
        if (!wait_to_retry(submission, part, &reply, (*retries)++, err)) {
            return FAIL_AT(err, "%s was not accepted at %s", part->name,
                           hide(submission, submission->url));
        }
        if (may_have_arrived && index < submission->files) {
            submission->must_start_over = true;
            break;
        }
    }
    submission->has_begun = true;
    return true;
}

static bool send_done(struct submission *submission, const char *build_id, struct error *err) {
    dashboard_write_done(&submission->dashboard, build_id);
    return send_part(submission, submission->dashboard.parts.count - 1, &(int){0}, err);
}

/* The answer to the file that replaces a build still has the old build's id. */
static bool finish_build(struct submission *submission, struct error *err) {
    const char *named = submission->build_id;
    return send_done(submission, named, err) &&
           (!named || strcmp(named, submission->build_id) == 0 ||
            send_done(submission, submission->build_id, err));
}

static bool send_parts(struct submission *submission, struct error *err) {
    submission->files = submission->dashboard.parts.count;
    int *retries = ARENA_NEW(submission->arena, int, submission->files);
    const char *replaced = NULL;
    bool ok = true;
    for (size_t i = 0; ok && (i < submission->files || submission->must_start_over); i++) {
        if (submission->must_start_over) {
            submission->must_start_over = false;
            ok = send_done(submission, NULL, err);
            replaced = submission->build_id;
            i = 0;
        }
        ok = ok && send_part(submission, i, &retries[i], err);
    }
    ok = ok && finish_build(submission, err);
    if (ok && replaced && strcmp(replaced, submission->build_id) == 0) {
        say(submission,
            "CDash has not yet replaced the build that broke off; once it has caught up, "
            "submit again if the dashboard shows tests twice or no finished build");
    }
    return ok;
}

/* A mark in the store tells a later submission that the server may have an unfinished build. */
static bool send_marked(struct submission *submission, struct error *err) {
    struct arena *arena = submission->arena;
    const struct build *build = &submission->dashboard.build;
    const char *store = submission->request->store;
    const char *key = arena_format(arena, "%s\n%s\n%s\n%s", hide(submission, submission->url),
                                   build->site, build->name, build->stamp);
    char digest[MD5_DIGEST_STRING_LENGTH];
    const char *mark = arena_format(arena, "%s/cache/unfinished-builds/%s", store,
                                    MD5Data((const uint8_t *)key, strlen(key), digest));
    submission->must_start_over = submission->request->replaces || path_exists(mark);
    submission->has_begun = submission->must_start_over;
    bool is_marked = store_create(arena, store, ERROR_IGNORED) &&
                     file_make_folders(path_folder(arena, mark), ERROR_IGNORED) &&
                     file_write(mark, slice_of(key), ERROR_IGNORED);
    bool ok = send_parts(submission, err);
    if ((ok && submission->build_id) || !submission->has_begun) {
        unlink(mark);
    } else if (!is_marked) {
        say(submission, "the build may be unfinished, and the store cannot note that; submit it "
                        "again with --replace");
    }
    return ok;
}

static const char *write_receipt(const struct submission *submission) {
    struct arena *arena = submission->arena;
    const struct build *build = &submission->dashboard.build;
    const char *url = hide(submission, submission->url);
    const char *script = strstr(url, "/submit.php");
    const char *place = arena_format(arena, "%s, which gave no build id", url);
    if (submission->build_id) {
        place = script ? arena_format(arena, "%.*s/build/%s", (int)(script - url), url,
                                      submission->build_id)
                       : arena_format(arena, "%s, build %s", url, submission->build_id);
    }
    return arena_format(arena, "CDash accepted %zu files of %s (%s, %s): %s", submission->files + 1,
                        build->name, build->site, build->stamp, place);
}

static bool conclude(struct submission *submission, bool ok, struct error *err) {
    http_close(&submission->http);
    return ok || FAIL(err, "%s", hide(submission, err->message));
}

bool cdash_check(const struct cdash_request *request, struct error *err) {
    struct arena arena = {0};
    struct submission submission = {.arena = &arena, .request = request, .url = request->url};
    bool ok = conclude(&submission, prepare(&submission, err), err);
    arena_destroy(&arena);
    return ok;
}

bool cdash_submit(struct arena *arena, const struct recording *recording,
                  const struct cdash_request *request, const char **receipt, struct error *err) {
    struct submission submission = {
        .arena = arena,
        .request = request,
        .patience = request->patience ? request->patience : &CDASH_USUAL_PATIENCE,
        .url = request->url ? request->url : recording->run.build.cdash,
    };
    bool ok = dashboard_open(&submission.dashboard, arena, recording, request, err) &&
              prepare(&submission, err) && dashboard_write(&submission.dashboard, err) &&
              send_marked(&submission, err);
    *receipt = ok ? write_receipt(&submission) : NULL;
    dashboard_destroy(&submission.dashboard);
    return conclude(&submission, ok, err);
}
