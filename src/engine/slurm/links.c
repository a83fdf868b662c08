#include "engine/slurm/links.h"

#include "base/path.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/poller.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_OUTPUT = 1 << 30,
    ENDING_BYTES = 1000,
};

/* Time to give back an allocation, or to cancel a step, when the controller is busy. */
static const double GRACE = 20;
static const double QUESTION_SECONDS = 60;
/* Once srun has had its step cancelled, it only waits for a node that does not answer. */
static const double ABANDONED_GRACE = 1;

bool links_open(struct links *links, struct error *err) {
    links->pool = pool_open(err);
    if (!links->pool) {
        return false;
    }
    links->events = poller_open();
    links->folder = file_make_scratch(&links->arena, err);
    return links->folder &&
           (poller_add(links->events, pool_descriptor(links->pool), POLLER_READABLE, NULL) ||
            FAIL_ERRNO(err, "cannot wait for events"));
}

/* Opened both ways, a named pipe neither blocks nor ends; the program's end comes from its keeper.
 */
static int open_pipe(const char *path) {
    return mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

struct link *links_start(struct links *links, struct step step, bool merges_errors,
                         struct error *err) {
    struct arena *arena = &links->arena;
    struct link *link = ARENA_NEW(arena, struct link, 1);
    link->index = links->all.count;
    const char *stem = arena_format(arena, "%s/%zu", links->folder, link->index);
    link->to = open_pipe(arena_format(arena, "%s.in", stem));
    link->from = open_pipe(arena_format(arena, "%s.out", stem));
    LIST_PUSH(arena, &links->all, link);
    if (link->to < 0 || link->from < 0 ||
        !poller_add(links->events, link->from, POLLER_READABLE, link) ||
        !poller_add(links->events, link->to, POLLER_WRITABLE, link)) {
        error_set_errno(err, "cannot make the pipes for %s", step.command.items[0]);
        return NULL;
    }
    const char *script =
        arena_format(arena, "exec \"$@\" <\"$0.in\" >\"$0.out\"%s", merges_errors ? " 2>&1" : "");
    string_list command = {0};
    STRINGS_ADD(arena, &command, "/bin/sh", "-c", script, stem);
    strings_extend(arena, &command, step.command);
    step.command = command;
    struct job job = {.steps = {&step, 1},
                      .limit = {.grace = GRACE},
                      .keeps_grace = true,
                      .crowding = 1000,
                      .max_output = MOST_OUTPUT,
                      .output_folder = links->folder};
    link->pool_job = pool_start(links->pool, &job, link->index, err);
    return link->pool_job ? link : NULL;
}

static void flush(struct link *link) {
    while (link->sent < link->unsent.length) {
        ssize_t count =
            write(link->to, link->unsent.data + link->sent, link->unsent.length - link->sent);
        if (count < 0 && errno != EINTR) {
            return;
        }
        link->sent += count > 0 ? (size_t)count : 0;
    }
    link->sent = link->unsent.length = 0;
}

void links_send(struct link *link, struct line line) {
    if (link->pool_job) {
        line_write(&link->unsent, line);
        flush(link);
    }
}

static void list_news(struct links *links, struct link *link) {
    if (!link->is_listed) {
        link->is_listed = true;
        link->next_with_news = NULL;
        *(links->first_with_news ? &links->last_with_news->next_with_news
                                 : &links->first_with_news) = link;
        links->last_with_news = link;
    }
}

struct link *links_take_news(struct links *links) {
    struct link *link = links->first_with_news;
    if (link) {
        links->first_with_news = link->next_with_news;
        link->is_listed = false;
    }
    return link;
}

bool links_receive(struct links *links, struct link *link) {
    bool has_news = line_receive(&link->reader, link->from) > 0;
    if (has_news) {
        link->asked_at = 0;
        link->heard_at = clock_now();
        list_news(links, link);
    }
    return has_news;
}

static void note_ending(struct links *links, struct link *link, const struct result *result) {
    struct slice said = text_trim(result->output);
    said = slice_from(said, said.length > ENDING_BYTES ? said.length - ENDING_BYTES : 0);
    link->pool_job = NULL;
    link->has_failed = result->status != STATUS_PASS;
    link->ending = link->ending     ? link->ending
                   : said.length    ? arena_copy(&links->arena, said.data, said.length)
                   : result->reason ? arena_string(&links->arena, result->reason)
                                    : "it ended with no word";
    while (links_receive(links, link)) {
    }
    list_news(links, link);
}

static bool hear_keepers(struct links *links) {
    struct arena arena = {0};
    struct result result;
    size_t tag = 0;
    bool any = false;
    for (; pool_wait(links->pool, 0, &arena, &result, &tag); any = true) {
        note_ending(links, links->all.items[tag], &result);
    }
    arena_destroy(&arena);
    return any;
}

bool links_pump(struct links *links, double deadline) {
    struct poller_event events[POLLER_MOST_EVENTS];
    size_t count = poller_wait(links->events, deadline, events, POLLER_MOST_EVENTS);
    bool goes_on = count > 0;
    for (size_t i = 0; i < count; i++) {
        if (!events[i].owner) {
            goes_on = hear_keepers(links);
        } else if (events[i].is_writable) {
            flush(events[i].owner);
        } else {
            links_receive(links, events[i].owner);
        }
    }
    return goes_on;
}

static void await_ending(struct links *links, const struct link *link, double deadline) {
    while (link->pool_job && clock_now() < deadline) {
        interrupt_count();
        links_pump(links, deadline);
    }
}

const char *links_ask(struct links *links, struct step step, struct error *err) {
    struct link *link = links_start(links, step, false, err);
    if (!link) {
        return NULL;
    }
    await_ending(links, link, clock_now() + QUESTION_SECONDS);
    if (link->pool_job) {
        pool_cancel(link->pool_job, true);
    }
    bool ok = !link->pool_job && !link->has_failed;
    if (!ok) {
        error_set(err, "%s: %s", path_name(step.command.items[0]),
                  link->pool_job ? "no answer in a minute" : link->ending);
    }
    /* A long run may ask thousands of questions. */
    close(link->to);
    close(link->from);
    link->to = link->from = -1;
    return ok ? arena_string(&links->arena, buffer_string(&link->reader.bytes)) : NULL;
}

void links_abandon(struct links *links, struct link *link, const char *why) {
    if (link->pool_job && !link->ending) {
        link->ending = why;
        link->abandoned_at = clock_now();
        pool_cancel(link->pool_job, false);
        list_news(links, link);
    }
}

void links_end(struct links *links, size_t first, size_t count, double patience) {
    double deadline = clock_now() + patience;
    for (size_t i = first; i < first + count; i++) {
        links_send(links->all.items[i], (struct line){.topic = TOPIC_BYE});
    }
    for (size_t i = first; i < first + count; i++) {
        const struct link *link = links->all.items[i];
        await_ending(links, link,
                     link->abandoned_at > 0 ? link->abandoned_at + ABANDONED_GRACE : deadline);
    }
    for (size_t i = first; i < first + count; i++) {
        if (links->all.items[i]->pool_job) {
            pool_cancel(links->all.items[i]->pool_job, links->all.items[i]->abandoned_at > 0);
        }
    }
    for (size_t i = first; i < first + count; i++) {
        await_ending(links, links->all.items[i], INFINITY);
    }
}

void links_close(struct links *links) {
    if (!links->pool) {
        return;
    }
    pool_close(links->pool);
    for (size_t i = 0; i < links->all.count; i++) {
        struct link *link = links->all.items[i];
        close(link->to);
        close(link->from);
        buffer_destroy(&link->reader.bytes);
        buffer_destroy(&link->unsent);
    }
    close(links->events);
    if (links->folder) {
        file_remove_tree(links->folder, ERROR_IGNORED);
    }
    arena_destroy(&links->arena);
    *links = (struct links){0};
}
