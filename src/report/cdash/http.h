/* PUT requests over HTTP and HTTPS, for submit.c. */
#pragma once

#include "os/spool.h"
#include "report/cdash/libcurl.h"

struct http {
    struct libcurl curl;
    CURLM *connections;
};

struct http_request {
    const char *url;
    const char *token; /**< Sent only to the scheme, host and port of `url`. May be NULL. */
    struct spool *spool;
    uint64_t start; /**< With `end`, where the body lies in the spool. */
    uint64_t end;
    double timeout; /**< Seconds in which nothing is sent; 0 is no limit. */
};

struct http_reply {
    long status;
    const char *body;     /**< Its start. */
    const char *moved_to; /**< Where redirects led, without the query; NULL if there were none. */
    bool lost_token;      /**< They led away, so the token was not sent. */
    double retry_after;   /**< The seconds that the server asks for, or 0. */
    bool was_sent;        /**< At least the start of the body was. */
    bool may_pass;        /**< After a failure: whether another try could succeed. */
};

/** Fails unless `url` is an http or https address with a host. */
bool http_check_url(const char *url, struct error *err);

/** Appends "&name=value", percent-encoded, with "?" for the first. */
void http_add_parameter(struct buffer *url, const char *name, const char *value);

/** Close it either way. */
bool http_open(struct http *http, struct error *err);

/** Follows redirects. Fails if no reply came, whatever its status, and at an interrupt. */
bool http_put(struct http *http, struct arena *arena, const struct http_request *request,
              struct http_reply *reply, struct error *err);

void http_close(struct http *http);
