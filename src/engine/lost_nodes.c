/* What the engine does when a node is lost: its tests run again elsewhere, once. */
#include "engine/state.h"
#include "os/interrupt.h"

/** Returns whether the test will run again. `may_blame` is false if the whole run was ending. */
static bool lose_test(struct engine *engine, struct slot *slot, bool may_blame) {
    size_t position = slot_position(slot);
    bool is_blamed =
        may_blame && !slot->is_blameless && !slot_has_batch(slot) && slot->task.placed.is_suspect;
    struct result result =
        result_of_cause(&engine->scratch, is_blamed ? STATUS_ERROR : STATUS_NOT_RUN,
                        (struct cause){.kind = is_blamed ? CAUSE_WORKERS_LOST : CAUSE_NODE_LOST});
    if (engine->ending || is_blamed || slot_has_batch(slot)) {
        engine_end_attempt(engine, slot, &result);
        return !engine->ending && !is_blamed;
    }
    if (!slot->task.placed.restores) {
        struct test_past *past = &engine->work->pasts[position];
        engine_stamp(engine, slot, &result);
        recorder_record(&engine->recorder, EVENT_ATTEMPT, position, &result);
        past->attempts += slot->attempt;
        past->failed_an_attempt |=
            slot->attempt > 1 && engine->policy->repeat.mode != REPEAT_UNTIL_FAIL;
    }
    if (slot->batch.cases.count) {
        batches_repeat_alone(engine, slot);
    } else {
        engine_free_slot(engine, slot);
        placement_retry(engine->placement, position);
    }
    return true;
}

static bool spans(const struct slot *slot, size_t node) {
    for (size_t i = 0; i < slot->task.placed.ranks.count; i++) {
        if (slot->task.placed.ranks.items[i] == node) {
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

static void tell_of_loss(struct engine *engine, const struct news *news, size_t again) {
    struct stream *stream = engine->stream;
    const char *moved = arena_format(&engine->scratch, ", and %zu test%s went to other nodes",
                                     again, number_plural(again));
    const char *text = arena_format(&stream->arena, "The node %s was lost%s.",
                                    engine_node_name(engine, news->node), again ? moved : "");
    LIST_PUSH(&stream->arena, &stream->run.losses, text);
    stream_say(stream, EVENT_NOTE, "%s\n%s", text, news->why_lost);
}

void engine_lose_node(struct engine *engine, const struct news *news) {
    struct executor *executor = engine->executor;
    bool may_blame = !engine->ending && !news->why_all_lost;
    placement_lose_node(engine->placement, news->node);
    if (news->why_all_lost || !any_is_left(&executor->nodes)) {
        give_up(engine, news->why_all_lost ? news->why_all_lost : "every node was lost");
    }
    size_t again = 0;
    for (size_t i = 0; i < engine->policy->jobs; i++) {
        struct slot *slot = &engine->slots[i];
        if (!slot->is_busy || (slot->task.placed.node != news->node && !spans(slot, news->node))) {
            continue;
        }
        slot->is_blameless |= news->heard_at < slot->started;
        if (slot->task.placed.node == news->node || slot->awaits_loss) {
            again += lose_test(engine, slot, may_blame);
        } else {
            again += !slot->has_lost_rank;
            slot->has_lost_rank = true;
            executor->cancel(executor, &slot->task, false);
        }
    }
    if (!news->why_all_lost) {
        tell_of_loss(engine, news, again);
    }
}

/* Until the node's loss is known, the test would be placed on it again. */
void engine_lose_job(struct engine *engine, struct slot *slot) {
    if (slot->has_lost_rank) {
        lose_test(engine, slot, !engine->ending);
    } else {
        slot->awaits_loss = true;
    }
}
