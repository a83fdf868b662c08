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

static void ping_nodes(struct cluster *cluster, index_list nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        struct link *link = link_of(cluster, nodes.items[i]);
        if (link->asked_at == 0) {
            link->asked_at = clock_now();
            links_send(link, (struct line){.topic = TOPIC_PING});
        }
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
    for (size_t node = 0; node < cluster->executor.nodes.count; node++) {
        struct link *link = link_of(cluster, node);
        if (link->asked_at > 0 && now > link->asked_at + silence &&
            !links_receive(&cluster->links, link)) {
            links_abandon(&cluster->links, link,
                          arena_format(&cluster->links.arena, "its worker did not answer for %s",
                                       number_duration(silence).text));
        }
        ping_nodes(cluster, (index_list){&node, 1});
    }
}

static void tell_loss(struct cluster *cluster, size_t node, struct news *news) {
    const char *state =
        cluster->ending ? NULL : allocation_ending(&cluster->allocation, &cluster->links);
    if (state) {
        cluster->ending = arena_format(&cluster->links.arena, "the Slurm job %s has ended (%s)",
                                       cluster->allocation.job, state);
    }
    cluster->is_reported[node] = true;
    *news = (struct news){.kind = NEWS_NODE_LOST,
                          .node = node,
                          .why_lost = link_of(cluster, node)->ending,
                          .heard_at = link_of(cluster, node)->heard_at,
                          .why_all_lost = cluster->ending};
}

/** A link's results come before its loss, and none after it. */
static bool next_of(struct cluster *cluster, struct link *link, struct arena *arena,
                    struct news *news) {
    size_t node = link->index - cluster->first_link;
    if (node >= cluster->executor.nodes.count || cluster->is_reported[node]) {
        return false;
    }
    for (struct line line; line_take(&link->reader, &line);) {
        if (line.topic == TOPIC_RESULT) {
            struct message message;
            channel_decode(line.payload, arena, &message);
            *news = (struct news){.kind = NEWS_RESULT, .slot = line.tag, .result = message.result};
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

static bool has_any_ended(const struct cluster *cluster, index_list nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        if (link_of(cluster, nodes.items[i])->ending) {
            return true;
        }
    }
    return false;
}

static bool are_alive(struct cluster *cluster, index_list nodes) {
    ping_nodes(cluster, nodes);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct link *link = link_of(cluster, nodes.items[i]);
        while (link->asked_at > 0 && !has_any_ended(cluster, nodes) && !interrupt_count()) {
            check_silence(cluster);
            links_pump(&cluster->links, cluster->next_ping);
        }
    }
    /* A cancelled job's ranks may die before its workers do. */
    return !has_any_ended(cluster, nodes) &&
           !allocation_ending(&cluster->allocation, &cluster->links);
}

/* Ranks fail when one of their nodes dies or the job ends, and often before that is known. Their
 * step is not the worker's, so it may be the first to go also on a single node. */
static bool failed_with_a_node(struct cluster *cluster, const struct news *news,
                               struct arena *arena) {
    const struct task *task = cluster->tasks.items[news->slot];
    return news->result.status != STATUS_PASS && cluster_places_ranks(task->test) &&
           !are_alive(cluster, cluster_nodes_of(task, arena));
}

static bool await_news(struct executor *executor, double deadline, struct arena *arena,
                       struct news *news) {
    struct cluster *cluster = (struct cluster *)executor;
    check_silence(cluster);
    while (!cluster->current || !next_of(cluster, cluster->current, arena, news)) {
        cluster->current = links_take_news(&cluster->links);
        if (!cluster->current &&
            (!links_pump(&cluster->links, deadline) || clock_now() > deadline)) {
            return false;
        }
    }
    if (news->kind == NEWS_RESULT && failed_with_a_node(cluster, news, arena)) {
        news->kind = NEWS_JOB_LOST;
    }
    return true;
}

/* It never fails: if the node is gone, the news of that comes. */
static bool start(struct executor *executor, const struct task *task, struct job *job,
                  struct arena *arena, struct error *err) {
    struct cluster *cluster = (struct cluster *)executor;
    (void)err;
    while (cluster->tasks.count <= task->slot) {
        LIST_PUSH(&cluster->links.arena, &cluster->tasks, NULL);
    }
    cluster->tasks.items[task->slot] = task;
    cluster_place_ranks(cluster, task, job, arena);
    /* Nodes often go together, and these may be gone already. An answer precedes the job. */
    if (task->placed.is_suspect) {
        ping_nodes(cluster, cluster_nodes_of(task, arena));
    }
    cluster->payload.length = 0;
    channel_encode(&cluster->payload, &(struct message){.kind = MESSAGE_JOB, .job = *job});
    links_send(link_of(cluster, task->placed.node),
               (struct line){TOPIC_JOB, task->slot, buffer_slice(&cluster->payload)});
    return true;
}

static void cancel(struct executor *executor, const struct task *task, bool at_once) {
    links_send(link_of((struct cluster *)executor, task->placed.node),
               (struct line){.topic = at_once ? TOPIC_KILL : TOPIC_CANCEL, .tag = task->slot});
}

static void end_workers(struct executor *executor) {
    struct cluster *cluster = (struct cluster *)executor;
    links_end(&cluster->links, cluster->first_link, executor->nodes.count,
              interrupt_count() > 1 ? 0 : FAREWELL_SECONDS);
    allocation_release(&cluster->allocation, &cluster->links);
}

void cluster_connect(struct cluster *cluster) {
    cluster->executor =
        (struct executor){cluster->executor.nodes, start, cancel, await_news, end_workers};
}
