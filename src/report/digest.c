#include "report/digest.h"

#include "report/quote.h"

static void add_result(struct digest *digest, const struct result *result) {
    struct arena *arena = &digest->arena;
    enum change change = result_fails_run(result) ? CHANGE_BROKE : result->change;
    bool is_listed = change != CHANGE_NONE || result->status == STATUS_FLAKY;
    digest->with_leftovers += result->leftovers.count > 0;
    change_add_moves(arena, &digest->moves, result->id, result->measurements);
    digest->batched += result->is_batched;
    if (!is_listed && !result->reason && !result->is_only_alone) {
        return;
    }
    struct digest_line *line = ARENA_NEW(arena, struct digest_line, 1);
    *line = (struct digest_line){result->position,
                                 result->status,
                                 change,
                                 arena_string(arena, result->id),
                                 result->reason ? arena_string(arena, result->reason) : NULL,
                                 slice_of("")};
    if (result->is_only_alone) {
        LIST_PUSH(arena, &digest->only_alone, line);
    }
    if (is_listed || result->reason) {
        LIST_PUSH(arena, &digest->all, line);
    }
    if (result->status == STATUS_NOT_RUN) {
        digest->why_not_run =
            digest->why_not_run || result->had_slot ? digest->why_not_run : line->reason;
        return;
    }
    if (is_listed) {
        LIST_PUSH(arena, &digest->changes[change], line);
    }
    if (change == CHANGE_BROKE && result_is_secondary(result)) {
        LIST_PUSH(arena, &digest->secondary_failures, line);
    } else if (change == CHANGE_BROKE) {
        LIST_PUSH(arena, &digest->failures, line);
        if (digest->failures.count <= DIGEST_MOST_QUOTED && result->output.length) {
            struct slice end = quote_last_lines(result->output, DIGEST_QUOTED_LINES);
            line->output = (struct slice){arena_copy(arena, end.data, end.length), end.length};
        }
    }
}

static bool handle(void *digest, const struct event *event, struct error *err) {
    (void)err;
    if (event->kind == EVENT_RESULT) {
        add_result(digest, event->result);
    }
    return true;
}

struct listener digest_listener(struct digest *digest) {
    return (struct listener){handle, digest};
}

const char *digest_saving_words(const struct run *run) {
    return run->is_saving_a_bound
               ? "Each case started its program anew; --batch could have saved up to"
               : "Most of the time went to starting programs; --batch would have saved about";
}
