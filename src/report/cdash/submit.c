/* Sends a dashboard's files one by one, and believes only CDash's own word that they arrived. */
#include "os/clock.h"
#include "os/interrupt.h"
#include "report/cdash/answer.h"
#include "report/cdash/dashboard.h"
#include "report/cdash/http.h"

#include <errno.h>
#include <math.h>
#include <md5.h>
#include <poll.h>
#include <strings.h>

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
    const char *build_id;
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

static bool send_part(struct submission *submission, const struct part *part, struct error *err) {
    const struct cdash_patience *patience = submission->patience;
    struct http_request request = {.url = address_of(submission, part),
                                   .token = submission->token,
                                   .spool = &submission->dashboard.xml.spool,
                                   .start = part->start,
                                   .end = part->end,
                                   .timeout = patience->timeout};
    if ((errno = request.spool->error)) {
        return FAIL_ERRNO(err, "cannot use a temporary file in %s", request.spool->folder);
    }
    struct http_reply reply;
    for (int retries = 0; !try_once(submission, &request, &reply, err); retries++) {
        if (!reply.may_pass || retries >= patience->retries) {
            return retries && FAIL_AT(err, "after %d tries", retries + 1);
        }
        double delay = fmax(ldexp(patience->delay, retries), reply.retry_after);
        delay = fmin(delay, fmax(LONGEST_DELAY, patience->delay));
        say(submission, arena_format(submission->arena, "%s: %s; trying again in %s", part->name,
                                     err->message, number_duration(delay).text));
        if (!wait_for(delay, err)) {
            return false;
        }
    }
    return true;
}

static bool send_parts(struct submission *submission, struct error *err) {
    struct dashboard *dashboard = &submission->dashboard;
    for (size_t i = 0, done = dashboard->parts.count; i <= done; i++) {
        if (i == done) {
            dashboard_write_done(dashboard, submission->build_id);
        }
        const struct part *part = &dashboard->parts.items[i];
        if (!send_part(submission, part, err)) {
            return FAIL_AT(err, "%s was not accepted at %s", part->name,
                           hide(submission, submission->url));
        }
    }
    return true;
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
    return arena_format(arena, "CDash accepted %zu files of %s (%s, %s): %s",
                        submission->dashboard.parts.count, build->name, build->site, build->stamp,
                        place);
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
              send_parts(&submission, err);
    *receipt = ok ? write_receipt(&submission) : NULL;
    dashboard_destroy(&submission.dashboard);
    return conclude(&submission, ok, err);
}
