/* Carries jobs to the workers and their results back, and notices when one is gone. */
#include "base/number.h"
#include "engine/slurm/cluster.h"
#include "os/clock.h"
#include "os/interrupt.h"
#include "process/channel.h"

#include <stdlib.h>

static const double USUAL_SILENCE = 120;
static const double PINGS_PER_SILENCE = 24;
static const double FAREWELL_SECONDS = 10;

static struct link *link_of(const struct cluster *cluster, size_t node) {
    return cluster->links.all.items[cluster->first_link + node];
}

/** How long a worker may take to answer before it counts as lost. */
static double longest_silence(void) {
    const char *text = getenv("TARE_WORKER_TIMEOUT");
    double seconds = 0;
    return text && number_parse_real(text, &seconds) && seconds > 0 ? seconds : USUAL_SILENCE;
}

static void start(void *context, size_t node, const struct job *job, size_t tag) {
    struct cluster *cluster = context;
    cluster->payload.length = 0;
    channel_encode(&cluster->payload, &(struct message){.kind = MESSAGE_JOB, .job = *job});
    links_send(link_of(cluster, node),
               (struct line){TOPIC_JOB, tag, buffer_slice(&cluster->payload)});
}

static void cancel(void *cluster, size_t node, size_t tag, bool at_once) {
    links_send(link_of(cluster, node),
               (struct line){.topic = at_once ? TOPIC_KILL : TOPIC_CANCEL, .tag = tag});
}

static void ping(struct link *link) {
    if (link->asked_at == 0) {
        link->asked_at = clock_now();
        links_send(link, (struct line){.topic = TOPIC_PING});
    }
}

/* What has arrived is read first: the silence may have been tare's own. */
static void check_silence(struct cluster *cluster) {
    double now = clock_now();
    if (now < cluster->next_ping) {
        return;
    }
    double silence = longest_silence();
    cluster->next_ping = now + silence / PINGS_PER_SILENCE;
    for (size_t node = 0; node < cluster->remote.nodes.count; node++) {
        struct link *link = link_of(cluster, node);
        if (link->asked_at > 0 && now > link->asked_at + silence &&
            !links_receive(&cluster->links, link)) {
            links_abandon(&cluster->links, link,
                          arena_format(&cluster->links.arena, "its worker did not answer for %s",
                                       number_duration(silence).text));
        }
        ping(link);
    }
}

static void tell_loss(struct cluster *cluster, size_t node, struct remote_news *news) {
    const char *state =
        cluster->ending ? NULL : allocation_ending(&cluster->allocation, &cluster->links);
    if (state) {
        cluster->ending = arena_format(&cluster->links.arena, "the Slurm job %s has ended (%s)",
                                       cluster->allocation.job, state);
    }
    cluster->is_reported[node] = true;
    *news = (struct remote_news){.node = node,
                                 .loss = link_of(cluster, node)->ending,
                                 .heard_at = link_of(cluster, node)->heard_at,
                                 .ending = cluster->ending};
}

/** A link's results come before its loss, and none after it. */
static bool next_of(struct cluster *cluster, struct link *link, struct arena *arena,
                    struct remote_news *news) {
    size_t node = link->index - cluster->first_link;
    if (node >= cluster->remote.nodes.count || cluster->is_reported[node]) {
        return false;
    }
    for (struct line line; line_take(&link->reader, &line);) {
        if (line.topic == TOPIC_RESULT) {
            struct message message;
            channel_decode(line.payload, arena, &message);
            *news = (struct remote_news){.node = node, .tag = line.tag, .result = message.result};
            return true;
        }
        if (line.topic == TOPIC_DAMAGED) {
            links_abandon(&cluster->links, link, "a message from its worker was damaged");
        }
    }
    if (link->ending) {
        tell_loss(cluster, node, news);
    }
    return link->ending != NULL;
}

static bool await_news(void *context, double deadline, struct arena *arena,
                       struct remote_news *news) {
    struct cluster *cluster = context;
    check_silence(cluster);
    for (;;) {
        if (cluster->current && next_of(cluster, cluster->current, arena, news)) {
            return true;
        }
        cluster->current = links_take_news(&cluster->links);
        if (!cluster->current &&
            (!links_pump(&cluster->links, deadline) || clock_now() > deadline)) {
            return false;
        }
    }
}

static void ping_nodes(void *cluster, index_list nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        ping(link_of(cluster, nodes.items[i]));
    }
}

static bool are_alive(void *context, index_list nodes) {
    struct cluster *cluster = context;
    ping_nodes(cluster, nodes);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct link *link = link_of(cluster, nodes.items[i]);
        while (link->asked_at > 0 && !link->ending && !interrupt_count()) {
            check_silence(cluster);
            links_pump(&cluster->links, cluster->next_ping);
        }
        if (link->ending) {
            return false;
        }
    }
    /* A cancelled job's ranks may die before its workers do. */
    return !allocation_ending(&cluster->allocation, &cluster->links);
}

static void end_all(void *context) {
    struct cluster *cluster = context;
    links_end(&cluster->links, cluster->first_link, cluster->remote.nodes.count,
              interrupt_count() > 1 ? 0 : FAREWELL_SECONDS);
    allocation_release(&cluster->allocation, &cluster->links);
}

static void ask_for_gpus(void *context, struct arena *arena, index_list nodes, string_list *words) {
    const struct cluster *cluster = context;
    grants_ask(&cluster->allocation.grants, arena, nodes, words);
}

void cluster_connect(struct cluster *cluster) {
    struct remote *remote = &cluster->remote;
    remote->context = cluster;
    remote->start = start;
    remote->cancel = cancel;
    remote->wait = await_news;
    remote->ping = ping_nodes;
    remote->are_alive = are_alive;
    remote->ask_for_gpus = ask_for_gpus;
    remote->close = end_all;
}
