#include "report/cdash/http.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/interrupt.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MOST_REDIRECTS = 10,
    LONGEST_REPLY = 256 * 1024,
    WAKE_MILLISECONDS = 50,
};

struct transfer {
    const struct http_request *request;
    uint64_t offset;
    struct buffer piece;
    struct buffer reply;
    bool reply_cut;
    double last_sent;
    char cause[CURL_ERROR_SIZE];
};

static bool is_secure(const char *url) {
    return strncasecmp(url, "https://", strlen("https://")) == 0;
}

static bool is_http(const char *url) {
    return is_secure(url) || strncasecmp(url, "http://", strlen("http://")) == 0;
}

/** The host and the port as they are spelled, in an address for which is_http() holds. */
static struct slice host_of(const char *url) {
    const char *start = strstr(url, "://") + 3;
    struct slice host = {start, strcspn(start, "/?#")};
    const char *sign = memchr(start, '@', host.length);
    return slice_from(host, sign ? (size_t)(sign + 1 - start) : 0);
}

/* By spelling alone, so that nothing can be read as one host here and as another by libcurl. */
static bool is_same_origin(const char *one, const char *other) {
    struct slice host = host_of(one);
    struct slice other_host = host_of(other);
    return is_secure(one) == is_secure(other) && host.length == other_host.length &&
           strncasecmp(host.data, other_host.data, host.length) == 0 &&
           strcspn(other, "\\") >= (size_t)(other_host.data - other);
}

bool http_check_url(const char *url, struct error *err) {
    for (const char *at = url; *at; at++) {
        if ((unsigned char)*at <= ' ' || *at == 0x7f) {
            return FAIL(err,
                        "the address has a blank or a control character at place %zu; write "
                        "a blank as %%20",
                        (size_t)(at - url) + 1);
        }
    }
    return (is_http(url) && host_of(url).length) ||
           FAIL(err,
                "%s is not an http or https address, such as "
                "https://cdash.example.org/submit.php?project=NAME",
                strstr(url, "://") || !strchr(url, '@') ? url : "what was given");
}

void http_add_parameter(struct buffer *url, const char *name, const char *value) {
    buffer_format(url, "%c%s=", strchr(buffer_string(url), '?') ? '&' : '?', name);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        bool is_plain = (*at < 0x80 && isalnum(*at)) || strchr("-._~", *at);
        buffer_format(url, is_plain ? "%c" : "%%%02X", *at);
    }
}

bool http_open(struct http *http, struct error *err) {
    *http = (struct http){0};
    if (libcurl_load(&http->curl, err)) {
        http->connections = memory_require(http->curl.multi_init());
    }
    return http->connections != NULL;
}

void http_close(struct http *http) {
    if (http->connections) {
        http->curl.multi_cleanup(http->connections);
    }
}

static size_t read_body(char *room, size_t size, size_t count, void *context) {
    struct transfer *transfer = context;
    uint64_t left = transfer->request->end - transfer->offset;
    size_t wanted = size * count < left ? size * count : (size_t)left;
    transfer->piece.length = 0;
    transfer->last_sent = clock_now();
    if (!wanted) {
        return 0;
    }
    if (!spool_read(transfer->request->spool, transfer->offset, wanted, &transfer->piece)) {
        return CURL_READFUNC_ABORT;
    }
    memcpy(room, transfer->piece.data, wanted);
    transfer->offset += wanted;
    return wanted;
}

/* libcurl starts over when a server or a proxy has refused the request for want of a password. */
static int seek_body(void *context, curl_off_t offset, int origin) {
    struct transfer *transfer = context;
    transfer->offset = transfer->request->start + (uint64_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

static size_t keep_reply(const char *bytes, size_t size, size_t count, void *context) {
    struct transfer *transfer = context;
    buffer_append(&transfer->reply, bytes, size * count);
    transfer->reply_cut = transfer->reply.length > LONGEST_REPLY;
    return transfer->reply_cut ? 0 : size * count;
}

static struct curl_slist *make_headers(const struct libcurl *curl, struct arena *arena,
                                       const char *token) {
    struct curl_slist *headers = memory_require(curl->slist_append(NULL, "Content-Type: text/xml"));
    /* Some proxies refuse "Expect: 100-continue", and others let it cost a second a file. */
    memory_require(curl->slist_append(headers, "Expect:"));
    if (token) {
        const char *line = arena_format(arena, "Authorization: Bearer %s", token);
        memory_require(curl->slist_append(headers, line));
    }
    return headers;
}

static void prepare(const struct libcurl *curl, CURL *handle, struct transfer *transfer) {
    const struct http_request *request = transfer->request;
    const char *authorities = getenv("CURL_CA_BUNDLE");
    authorities = authorities && *authorities ? authorities : getenv("SSL_CERT_FILE");
    if (authorities && *authorities) {
        curl->easy_setopt(handle, CURLOPT_CAINFO, authorities);
    }
    curl->easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 1L);
    curl->easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 2L);
    /* If a kept connection breaks, libcurl sends the file again without a word. */
    curl->easy_setopt(handle, CURLOPT_FORBID_REUSE, 1L);
    curl->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
    curl->easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
    curl->easy_setopt(handle, CURLOPT_USERAGENT, "tare/" TARE_VERSION);
    curl->easy_setopt(handle, CURLOPT_UPLOAD, 1L);
    curl->easy_setopt(handle, CURLOPT_INFILESIZE_LARGE,
                      (curl_off_t)(request->end - request->start));
    curl->easy_setopt(handle, CURLOPT_READFUNCTION, read_body);
    curl->easy_setopt(handle, CURLOPT_READDATA, transfer);
    curl->easy_setopt(handle, CURLOPT_SEEKFUNCTION, seek_body);
    curl->easy_setopt(handle, CURLOPT_SEEKDATA, transfer);
    curl->easy_setopt(handle, CURLOPT_WRITEFUNCTION, keep_reply);
    curl->easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl->easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->cause);
}

static CURLcode perform(struct http *http, struct transfer *transfer) {
    double timeout = transfer->request->timeout;
    for (int running = 1; !interrupt_signal();) {
        if (http->curl.multi_perform(http->connections, &running) != CURLM_OK) {
            return CURLE_FAILED_INIT;
        }
        if (!running) {
            const CURLMsg *message = http->curl.multi_info_read(http->connections, &running);
            return message ? message->data.result : CURLE_FAILED_INIT;
        }
        if (timeout > 0 && clock_now() - transfer->last_sent > timeout) {
            snprintf(transfer->cause, sizeof transfer->cause, "timed out: no answer in %g s",
                     timeout);
            return CURLE_OPERATION_TIMEDOUT;
        }
        /* With no descriptor at all, libcurl would return at once. */
        struct curl_waitfd none = {.fd = -1};
        http->curl.multi_wait(http->connections, &none, 1, WAKE_MILLISECONDS, NULL);
    }
    snprintf(transfer->cause, sizeof transfer->cause, "interrupted");
    return CURLE_ABORTED_BY_CALLBACK;
}

static bool may_pass(CURLcode code) {
    return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_COULDNT_CONNECT ||
           code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING ||
           code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
}

static void read_reply(const struct libcurl *curl, CURL *handle, struct arena *arena,
                       struct http_reply *reply, const char **next) {
    const char *location = NULL;
    curl->easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
    curl->easy_getinfo(handle, CURLINFO_REDIRECT_URL, &location);
    *next = location && reply->status / 100 == 3 ? arena_string(arena, location) : NULL;
#if LIBCURL_VERSION_NUM >= 0x074200
    curl_off_t seconds = 0;
    curl->easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
    reply->retry_after = (double)seconds;
#endif
}

/** One request. Sets `next` to where it is redirected, or to NULL. */
static bool put_once(struct http *http, struct arena *arena, const struct http_request *request,
                     struct http_reply *reply, const char **next, struct error *err) {
    const struct libcurl *curl = &http->curl;
    struct transfer transfer = {
        .request = request, .offset = request->start, .last_sent = clock_now()};
    CURL *handle = memory_require(curl->easy_init());
    struct curl_slist *headers = make_headers(curl, arena, request->token);
    prepare(curl, handle, &transfer);
    curl->easy_setopt(handle, CURLOPT_URL, request->url);
    curl->easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl->multi_add_handle(http->connections, handle);
    CURLcode code = perform(http, &transfer);
    read_reply(curl, handle, arena, reply, next);
    /* A server may refuse a large file, and hang up, before all of it is sent. */
    bool answered = code == CURLE_OK || transfer.reply_cut ||
                    (code == CURLE_SEND_ERROR && reply->status >= 300);
    reply->may_pass = may_pass(code);
    reply->was_sent = transfer.offset > request->start;
    reply->body = buffer_finish(&transfer.reply, arena);
    error_set(err, "%s%s", *transfer.cause ? transfer.cause : curl->easy_strerror(code),
              code == CURLE_PEER_FAILED_VERIFICATION
                  ? "; to trust another authority, name its certificate in $CURL_CA_BUNDLE"
                  : "");
    curl->multi_remove_handle(http->connections, handle);
    curl->easy_cleanup(handle);
    curl->slist_free_all(headers);
    buffer_destroy(&transfer.piece);
    return answered;
}

bool http_put(struct http *http, struct arena *arena, const struct http_request *request,
              struct http_reply *reply, struct error *err) {
    struct http_request hop = *request;
    *reply = (struct http_reply){0};
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        const char *next = NULL;
        if (!put_once(http, arena, &hop, reply, &next, err)) {
            return false;
        }
        if (!next) {
            return true;
        }
        reply->may_pass = false;
        reply->moved_to = arena_copy(arena, next, strcspn(next, "?#"));
        if (!is_http(next) || (is_secure(hop.url) && !is_secure(next))) {
            return FAIL(err, "a redirect to anything but %s is not followed",
                        is_secure(hop.url) ? "https" : "http or https");
        }
        if (hop.token && !is_same_origin(request->url, next)) {
            hop.token = NULL;
            reply->lost_token = true;
        }
        hop.url = next;
    }
    return FAIL(err, "more than %d redirects", MOST_REDIRECTS);
}
