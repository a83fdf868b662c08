/* The engine's part for remote nodes: jobs go to them, and tests that are lost with one run again.
 */
#include "base/number.h"
#include "engine/engine_state.h"
#include "os/interrupt.h"

static const char *name_of(const struct engine *engine, size_t node) {
    return engine->work->remote->nodes.items[node].name;
}

/** The nodes of the slot's test: that of each rank, or just one. */
static index_list nodes_of(struct slot *slot) {
    return slot->placed.ranks.count ? slot->placed.ranks : (index_list){&slot->placed.node, 1};
}

static bool has_placed_ranks(const struct slot *slot) {
    return slot->test->needs.ranks && !slot->test->needs.has_own_launcher;
}

static string_list launcher_for(struct engine *engine, struct slot *slot) {
    struct remote *remote = engine->work->remote;
    struct arena *arena = &engine->scratch;
    index_list nodes = nodes_of(slot);
    string_list names = {0};
    for (size_t rank = 0; rank < slot->test->needs.ranks; rank++) {
        LIST_PUSH(arena, &names, name_of(engine, nodes.items[rank < nodes.count ? rank : 0]));
    }
    string_list words = mpi_words(arena, &remote->launcher, slot->test->needs.ranks, names);
    if (mpi_inherits_gpus(words)) {
        remote->ask_for_gpus(remote->context, arena, nodes, &words);
    }
    return words;
}

/* The test has those nodes to itself, so each rank sees all the GPUs that tare may use there. */
static string_list show_gpus_by_node(struct engine *engine, index_list ranks) {
    struct arena *arena = &engine->scratch;
    string_list entries = {0};
    for (size_t i = 0; i < ranks.count; i++) {
        const struct cluster_node *node = &engine->work->remote->nodes.items[ranks.items[i]];
        bool is_new = !i || ranks.items[i] != ranks.items[i - 1];
        string_list own = is_new ? resources_show_all(&node->resources, arena) : (string_list){0};
        for (size_t j = 0; j < own.count; j++) {
            LIST_PUSH(arena, &entries, arena_format(arena, "%s:%s", node->name, own.items[j]));
        }
    }
    return entries;
}

void engine_start_remote(struct engine *engine, size_t index, struct job job) {
    struct remote *remote = engine->work->remote;
    struct slot *slot = &engine->slots[index];
    if (has_placed_ranks(slot)) {
        string_list launcher = launcher_for(engine, slot);
        step_list steps = {0};
        for (size_t i = 0; i < job.steps.count; i++) {
            LIST_PUSH(&engine->scratch, &steps, job.steps.items[i]);
            steps.items[i].launcher = steps.items[i].launcher.count ? launcher : (string_list){0};
        }
        job.steps = steps;
        job.spans_nodes = slot->placed.ranks.count > 0;
    }
    if (slot->test->needs.resources.count) {
        job.node_environment = show_gpus_by_node(engine, slot->placed.ranks);
    }
    /* Nodes often go together, and this one may be gone already. */
    if (placement_suspects(engine->placement, slot->placed.assignment.position)) {
        remote->ping(remote->context, nodes_of(slot));
    }
    remote->start(remote->context, slot->placed.node, &job, index);
}

static void free_slot(struct engine *engine, size_t index) {
    engine->slots[index].is_busy = false;
    heap_push(&engine->free_slots, index);
}

/* The setup has its result already. Only its users can still be affected. */
static void end_restoring(struct engine *engine, size_t index, const struct result *result) {
    const struct slot *slot = &engine->slots[index];
    stream_say(engine->stream, EVENT_NOTE, "the setup %s ran again, on %s: %s%s%s", slot->test->id,
               name_of(engine, slot->placed.node), status_name(result->status),
               result->reason ? ": " : "", result->reason ? result->reason : "");
    free_slot(engine, index);
    placement_finish(engine->placement, slot->placed.assignment.position, result->status);
}

static void end_attempt(struct engine *engine, size_t index, struct result *result) {
    if (engine->slots[index].placed.restores) {
        end_restoring(engine, index, result);
    } else {
        engine_end_attempt(engine, index, result);
    }
}

/** Returns whether the test will run again. `may_blame` is false if the whole run was ending. */
static bool lose_test(struct engine *engine, size_t index, bool may_blame) {
    struct slot *slot = &engine->slots[index];
    size_t position = slot->placed.assignment.position;
    struct result result = {.status = STATUS_NOT_RUN, .reason = "its node was lost"};
    if (may_blame && !slot->is_blameless && placement_suspects(engine->placement, position)) {
        result = (struct result){
            .status = STATUS_ERROR,
            .reason = "two workers were lost while they ran it, so it is likely the cause"};
    }
    if (engine->ending || result.status == STATUS_ERROR) {
        end_attempt(engine, index, &result);
        return false;
    }
    if (!slot->placed.restores) {
        struct test_past *past = &engine->work->pasts[position];
        engine_stamp(engine, index, &result);
        recorder_record(&engine->recorder, EVENT_ATTEMPT, position, &result);
        past->attempts += slot->attempt;
        past->failed_an_attempt |=
            slot->attempt > 1 && engine->policy->repeat.mode != REPEAT_UNTIL_FAIL;
    }
    free_slot(engine, index);
    placement_retry(engine->placement, position);
    return true;
}

static bool spans(const struct slot *slot, size_t node) {
    for (size_t i = 0; i < slot->placed.ranks.count; i++) {
        if (slot->placed.ranks.items[i] == node) {
            return true;
        }
    }
    return false;
}

static bool any_is_left(const struct nodes *nodes) {
    for (size_t i = 0; i < nodes->count; i++) {
        if (!nodes->items[i].is_lost) {
            return true;
        }
    }
    return false;
}

static void give_up(struct engine *engine, const char *why) {
    if (!engine->ending && !interrupt_signal()) {
        stream_say(engine->stream, EVENT_PROBLEM,
                   "%s; the results so far are stored, and --resume goes on from them", why);
    }
    engine->ending = true;
    engine_stop(engine, why, false);
}

static void tell_of_loss(struct engine *engine, const struct remote_news *news, size_t again) {
    struct stream *stream = engine->stream;
    const char *moved = arena_format(&engine->scratch, ", and %zu test%s went to other nodes",
                                     again, number_plural(again));
    const char *text = arena_format(&stream->arena, "The node %s was lost%s.",
                                    name_of(engine, news->node), again ? moved : "");
    LIST_PUSH(&stream->arena, &stream->run.losses, text);
    stream_say(stream, EVENT_NOTE, "%s\n%s", text, news->loss);
}

static void lose_node(struct engine *engine, const struct remote_news *news) {
    struct remote *remote = engine->work->remote;
    bool may_blame = !engine->ending && !news->ending;
    placement_lose_node(engine->placement, news->node);
    if (news->ending || !any_is_left(&remote->nodes)) {
        give_up(engine, news->ending ? news->ending : "every node was lost");
    }
    size_t again = 0;
    for (size_t i = 0; i < engine->policy->jobs; i++) {
        struct slot *slot = &engine->slots[i];
        if (!slot->is_busy || (slot->placed.node != news->node && !spans(slot, news->node))) {
            continue;
        }
        slot->is_blameless |= news->heard_at < slot->started;
        if (slot->placed.node == news->node || slot->awaits_loss) {
            again += lose_test(engine, i, may_blame);
        } else {
            again += !slot->has_lost_rank;
            slot->has_lost_rank = true;
            remote->cancel(remote->context, slot->placed.node, i, false);
        }
    }
    if (!news->ending) {
        tell_of_loss(engine, news, again);
    }
}

/* Ranks fail when one of their nodes dies or the job ends, and often before that is known. Their
 * step is not the worker's, so it may be the first to go also on a single node. Until the loss is
 * told, the test would be placed on the same nodes again. */
static void hear_result(struct engine *engine, size_t index, struct result *result) {
    struct remote *remote = engine->work->remote;
    struct slot *slot = &engine->slots[index];
    bool may_be_victim = has_placed_ranks(slot) && result->status != STATUS_PASS;
    if (may_be_victim && slot->has_lost_rank) {
        lose_test(engine, index, !engine->ending);
    } else if (may_be_victim && !remote->are_alive(remote->context, nodes_of(slot))) {
        slot->awaits_loss = true;
    } else {
        end_attempt(engine, index, result);
    }
}

void engine_hear_remote(struct engine *engine, double deadline) {
    struct remote *remote = engine->work->remote;
    struct remote_news news;
    if (!remote->wait(remote->context, deadline, &engine->scratch, &news)) {
        return;
    }
    if (news.loss) {
        lose_node(engine, &news);
    } else {
        hear_result(engine, news.tag, &news.result);
    }
}
