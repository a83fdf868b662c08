/* Runs the groups of cases that may share processes.
 *
 * The scheduler knows nothing of batches. When it gives a member of a group its turn, with a slot
 * and devices, that turn goes to whatever job the batcher has for the group. After the job, or if
 * there is none, the member is set aside, and is offered again when the group has more to do. All
 * members finish, for the scheduler, when the group is done. */
#include "base/path.h"
#include "engine/state.h"
#include "machine/launcher.h"
#include "os/clock.h"
#include "store/batch_memory.h"

/* Ranks would all write to one record. $1 is the option that names it, up to the file's name. */
static const char RECORD_PER_RANK[] =
    "option=$1; shift; "
    "exec \"$@\" \"$option/${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}}-$$.xml\"";

struct turns {
    size_t scheduled; /**< Members that wait in the scheduler. */
    index_list set_aside;
};

struct batches {
    struct arena arena;
    struct batcher *batcher;
    struct turns *turns;   /**< By group. */
    enum status *statuses; /**< By position, like the next. */
    bool *was_lost;
    size_t started;
};

void batches_open(struct engine *engine) {
    struct batch_plan *plan = engine->work->batches;
    size_t tests = engine->work->graph->tests.count;
    if (!plan) {
        return;
    }
    struct batches *batches = engine->batches = ARENA_NEW(engine->work->arena, struct batches, 1);
    batches->batcher = batcher_create(plan, tests, engine->work->past_seconds);
    batches->turns = ARENA_NEW(&batches->arena, struct turns, plan->groups.count);
    batches->statuses = ARENA_NEW(&batches->arena, enum status, tests);
    batches->was_lost = ARENA_NEW(&batches->arena, bool, tests);
    for (size_t i = 0; i < plan->groups.count; i++) {
        batches->turns[i].scheduled = plan->groups.items[i]->members.count;
    }
}

void batches_close(struct engine *engine) {
    if (engine->batches) {
        batcher_destroy(engine->batches->batcher);
        arena_destroy(&engine->batches->arena);
    }
}

static const struct batch_case *case_at(const struct engine *engine, size_t position) {
    return &engine->work->batches->cases[position];
}

bool batches_have(const struct engine *engine, size_t position) {
    return engine->batches && case_at(engine, position)->group;
}

static struct turns *turns_of(const struct engine *engine, size_t member) {
    return &engine->batches->turns[case_at(engine, member)->group->index];
}

static void set_aside(struct engine *engine, size_t member) {
    placement_set_aside(engine->placement, member);
    LIST_PUSH(&engine->batches->arena, &turns_of(engine, member)->set_aside, member);
}

static void ask_for_turns(struct engine *engine, size_t member) {
    struct batches *batches = engine->batches;
    struct turns *turns = turns_of(engine, member);
    index_list *aside = &turns->set_aside;
    if (engine->why_ended) {
        batcher_stop(batches->batcher, member, STATUS_NOT_RUN,
                     (struct cause){.kind = CAUSE_STOPPED, .subject = engine->why_ended});
    }
    if (aside->count && !turns->scheduled && batcher_has_job(batches->batcher, member)) {
        turns->scheduled++;
        placement_offer_again(engine->placement, aside->items[--aside->count]);
    }
}

static void finish_if_done(struct engine *engine, size_t member) {
    index_list *aside = &turns_of(engine, member)->set_aside;
    while (aside->count && batcher_is_done(engine->batches->batcher, member)) {
        size_t position = aside->items[--aside->count];
        placement_finish(engine->placement, position, engine->batches->statuses[position]);
    }
}

static void record(struct engine *engine, size_t position, struct result *result) {
    forecast_remove(&engine->forecast, position);
    engine_record(engine, position, result);
    engine->batches->statuses[position] = result->status;
}

static void record_standing(struct engine *engine) {
    struct result result;
    for (size_t position = 0; batcher_take(engine->batches->batcher, &position, &result);) {
        if (result.is_batched) {
            stream_emit(engine->stream, (struct event){.kind = EVENT_TEST_STARTED,
                                                       .position = engine->work->places[position],
                                                       .slot = result.slot});
            forecast_observe(&engine->forecast, result.usage.seconds);
        }
        record(engine, position, &result);
    }
}

static void tell_of_distrust(struct engine *engine, size_t witness) {
    const struct work *work = engine->work;
    struct stream *stream = engine->stream;
    const char *program = case_at(engine, witness)->program->path;
    const char *id = engine_test_at(engine, witness)->id;
    const char *text = arena_format(&stream->arena,
                                    "%s passes in a batch but not alone, so all cases of %s run "
                                    "alone, until that program changes.",
                                    id, path_name(program));
    LIST_PUSH(&stream->arena, &stream->run.batch_notes, text);
    stream_say(stream, EVENT_NOTE, "%s", text);
    struct error err;
    if (!batch_memory_distrust(work->store, program, id, &err)) {
        stream_say(stream, EVENT_PROBLEM, "%s", err.message);
    }
}

/** Acts on all that the batcher has decided. `member` is of the group that it last dealt with. */
static void follow_batcher(struct engine *engine, size_t member) {
    struct batcher *batcher = engine->batches->batcher;
    for (size_t witness = 0; batcher_take_witness(batcher, &witness);) {
        tell_of_distrust(engine, witness);
    }
    do {
        record_standing(engine);
        ask_for_turns(engine, member);
        record_standing(engine);
        finish_if_done(engine, member);
    } while (batcher_take_changed(batcher, &member));
}

void batches_take_turn(struct engine *engine, const struct placed *placed) {
    struct batches *batches = engine->batches;
    const struct assignment *turn = &placed->assignment;
    struct batch batch;
    turns_of(engine, turn->position)->scheduled--;
    if (!turn->start && (turn->cause.kind || !engine->why_ended)) {
        batcher_stop(batches->batcher, turn->position, turn->status, turn->cause);
    }
    if (turn->start && !engine->why_ended &&
        batcher_next(batches->batcher, turn->position, clock_now(), &batch)) {
        struct slot *slot = engine_take_slot(engine, placed);
        slot->batch = batch;
        slot->position = batch.cases.items[0];
        slot->task.placed.is_suspect = batches->was_lost[slot->position];
        engine_start_attempt(engine, slot);
    } else {
        set_aside(engine, turn->position);
    }
    follow_batcher(engine, turn->position);
}

static void end_turn(struct engine *engine, struct slot *slot) {
    engine_free_slot(engine, slot);
    set_aside(engine, slot->task.placed.assignment.position);
    follow_batcher(engine, slot->position);
}

void batches_end_batch(struct engine *engine, struct slot *slot, struct result *result) {
    struct result *cases = result->cases.items;
    for (size_t i = 0; i < result->cases.count; i++) {
        double offset = cases[i].start;
        engine_stamp(engine, slot, &cases[i]);
        cases[i].batch_start = cases[i].start;
        cases[i].batch_seconds = result->usage.seconds;
        cases[i].start += offset;
    }
    engine_stamp(engine, slot, result);
    batcher_end_batch(engine->batches->batcher, &slot->batch, result);
    end_turn(engine, slot);
}

void batches_end_alone(struct engine *engine, struct slot *slot, struct result *result) {
    batcher_end_alone(engine->batches->batcher, &slot->batch, result);
    record(engine, slot->position, result);
    end_turn(engine, slot);
}

void batches_repeat_alone(struct engine *engine, struct slot *slot) {
    engine->batches->was_lost[slot->position] = true;
    batcher_repeat_alone(engine->batches->batcher, &slot->batch);
    end_turn(engine, slot);
}

/** The step that runs all the slot's cases. A launcher among its words is set apart. */
static struct step join_cases(struct engine *engine, const struct slot *slot, bool stops_early) {
    struct arena *arena = &engine->scratch;
    index_list cases = slot->batch.cases;
    const struct case_command **commands =
        ARENA_NEW(arena, const struct case_command *, cases.count);
    for (size_t i = 0; i < cases.count; i++) {
        commands[i] = &case_at(engine, cases.items[i])->command;
    }
    struct step step = slot->task.test->steps.items[0];
    step.command = framework_join(arena, commands, cases.count, stops_early);
    /* The framework may have found the command inside a script. */
    struct launcher_reading reading;
    if (!step.launcher.count && !step.launcher_length &&
        launcher_read(arena, step.command, NULL, &reading)) {
        step.launcher_start = (unsigned)reading.start;
        step.launcher_length = (unsigned)reading.length;
    }
    return step_split(step);
}

static void name_record(struct arena *arena, const struct framework *framework, struct job *job) {
    const char *option = arena_format(arena, "%s%s", framework->record_option, job->batch.records);
    struct step *step = job->steps.items;
    string_list words = {0};
    if (step->launcher.count) {
        STRINGS_ADD(arena, &words, "/bin/sh", "-c", RECORD_PER_RANK, "sh", option);
        strings_extend(arena, &words, job->wrapper);
        job->wrapper = words;
    } else {
        strings_extend(arena, &words, step->command);
        strings_format(arena, &words, "%s/record.xml", option);
        step->command = words;
    }
}

static void describe_batch(struct engine *engine, const struct slot *slot, struct job *job) {
    struct arena *arena = &engine->scratch;
    const struct case_command *first = &case_at(engine, slot->position)->command;
    struct launcher_reading reading;
    job->batch.framework = first->framework->name;
    job->batch.has_ranks = job->steps.items[0].launcher.count ||
                           job->steps.items[0].launcher_length ||
                           launcher_read(arena, first->words, NULL, &reading);
    /* If one rank stopped, the others would wait for it in the next case. */
    bool stops_early = slot->batch.stops_early && !job->batch.has_ranks;
    STRINGS_ADD(arena, &job->run_environment, stops_early ? first->framework->stop_variable : NULL);
    job->steps = (step_list){0};
    LIST_PUSH(arena, &job->steps, join_cases(engine, slot, stops_early));
    job->attachments = (attachment_list){0};
    job->output_name = arena_format(arena, "%.*s-batch%zu.out", (int)strcspn(job->output_name, "."),
                                    job->output_name, ++engine->batches->started);
    job->batch.records = job_file(arena, job, "records");
    name_record(arena, first->framework, job);
    for (size_t i = 0; i < slot->batch.cases.count; i++) {
        size_t position = slot->batch.cases.items[i];
        LIST_PUSH(arena, &job->batch.names, case_at(engine, position)->command.name);
        /* A trial's cases have their results, and may have files of output. */
        LIST_PUSH(arena, &job->batch.output_names,
                  slot->batch.is_trial ? "" : recorder_output_name(&engine->recorder, position, 1));
    }
}

void batches_describe_job(struct engine *engine, const struct slot *slot, struct job *job) {
    if (!engine->batches) {
        return;
    }
    string_list environment = {0};
    strings_extend(&engine->scratch, &environment, job->run_environment);
    strings_extend(&engine->scratch, &environment, case_at(engine, slot->position)->unset);
    job->run_environment = environment;
    if (slot_has_batch(slot)) {
        describe_batch(engine, slot, job);
    }
}
