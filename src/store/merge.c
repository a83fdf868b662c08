#include "store/merge.h"

#include <stdlib.h>

struct part {
    const struct recording *recording;
    unsigned long number; /**< Both are 0 for a run that is no shard. */
    unsigned long total;
};

static int compare_parts(const void *left_part, const void *right_part) {
    const struct part *left = left_part;
    const struct part *right = right_part;
    if (left->number != right->number) {
        return left->number > right->number ? 1 : -1;
    }
    return left->recording > right->recording ? 1 : -1;
}

static bool differ(const char *one, const char *other) {
    return one && other && strcmp(one, other) != 0;
}

#define COMPLAIN(merged, ...)                                                                      \
    recording_add_text((merged), EVENT_PROBLEM, arena_format(&(merged)->arena, __VA_ARGS__))

static void complain_of_gap(struct recording *merged, unsigned long first, unsigned long last,
                            unsigned long total) {
    if (first == last) {
        COMPLAIN(merged, "shard %lu/%lu is missing", first, total);
    } else if (first < last) {
        COMPLAIN(merged, "shards %lu/%lu to %lu/%lu are missing", first, total, last, total);
    }
    merged->run.incomplete |= first <= last;
}

/** Returns whether a shard is doubled. */
static bool check_shards(const struct part *parts, size_t count, struct recording *merged) {
    const struct part *model = &parts[count - 1];
    const struct run *model_run = &model->recording->run;
    unsigned long expected = 1;
    bool doubled = false;
    for (size_t i = 0; i < count; i++) {
        const struct run *run = &parts[i].recording->run;
        if (differ(run->commit, model_run->commit)) {
            COMPLAIN(merged, "the runs %s and %s are of different commits", run->id, model_run->id);
        }
        if (parts[i].total != model->total || differ(run->shard_of, model_run->shard_of)) {
            COMPLAIN(merged,
                     "the runs %s (%s) and %s (%s) are not shards of one selection of tests",
                     run->id, run->shard ? run->shard : "no shard", model_run->id,
                     model_run->shard ? model_run->shard : "no shard");
        }
        if (parts[i].total != model->total || !model->total) {
            continue;
        }
        if (parts[i].number < expected) {
            COMPLAIN(merged, "shard %s is doubled: it is given more than once", run->shard);
            doubled = true;
        }
        complain_of_gap(merged, expected, parts[i].number - 1, model->total);
        expected = parts[i].number + 1;
    }
    complain_of_gap(merged, expected, model->total, model->total);
    return doubled;
}

/** Plans every test once, and returns for each the part whose result counts. */
static const struct recording **choose_results(const struct part *parts, size_t count,
                                               struct recording *merged, bool doubled) {
    LIST(const struct recording *) sources = {0};
    size_t overlaps = 0;
    const char *overlap = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct recording *part = parts[i].recording;
        for (size_t j = 0, position = 0; j < part->tests.count; j++) {
            const struct result *result = part->tests.items[j]->result;
            if (recording_plan(merged, result->id, result->suite, ERROR_IGNORED)) {
                LIST_PUSH(&merged->arena, &sources, part);
                continue;
            }
            overlap = overlaps++ ? overlap : result->id;
            if (sources.items && recording_find(merged, result->id, &position) &&
                result_fails_run(result)) {
                sources.items[position] = part;
            }
        }
    }
    if (overlaps && !doubled) {
        COMPLAIN(merged, "%zu test%s, such as %s, doubled in these runs", overlaps,
                 overlaps == 1 ? " is" : "s are", overlap);
    }
    return sources.items;
}

static void add_part(struct recording *merged, const struct recording *part,
                     const struct recording **sources) {
    struct run *run = &merged->run;
    for (size_t i = 0, position = 0; i < part->events.count; i++) {
        const struct event *event = &part->events.items[i];
        if (event->text) {
            recording_add_text(merged, event->kind, event->text);
        } else if (event->result && event->kind != EVENT_PROGRESS && sources &&
                   recording_find(merged, event->result->id, &position) &&
                   sources[position] == part) {
            recording_add_result(merged, event->kind, *event->result, ERROR_IGNORED);
        }
    }
    run->id = run->id ? arena_format(&merged->arena, "%s+%s", run->id, part->run.id) : part->run.id;
    if (!run->started || (part->run.started && strcmp(part->run.started, run->started) < 0)) {
        run->started = part->run.started;
    }
    run->host = differ(run->host, part->run.host) ? NULL : run->host;
    run->dirty |= part->run.dirty;
    ignored_extend(&merged->arena, &run->ignored, part->run.ignored);
    dashboard_settings_complete(&merged->arena, &run->dashboard, &part->run.dashboard);
    run->seconds = part->run.seconds > run->seconds ? part->run.seconds : run->seconds;
    run->signal = run->signal ? run->signal : part->run.signal;
    run->incomplete |= part->run.incomplete;
    run->fail_on_missing |= part->run.fail_on_missing;
    strings_extend(&merged->arena, &run->missing, part->run.missing);
}

/** One stage of each name, a failed one if there is any, with the attachments of all. */
static void add_stages(const struct part *parts, size_t count, bool early,
                       struct recording *merged) {
    struct arena *arena = &merged->arena;
    struct table by_name = {0};
    stage_list covering = {0};
    for (size_t i = 0; i < count; i++) {
        stage_list stages = parts[i].recording->run.stages;
        for (size_t j = 0; j < stages.count; j++) {
            const struct stage *stage = stages.items[j];
            if ((stage->kind < STAGE_TEST) != early) {
                continue;
            }
            struct stage *kept = table_get(&by_name, stage->name);
            attachment_list attachments = kept ? kept->result.attachments : (attachment_list){0};
            if (!kept) {
                kept = ARENA_NEW(arena, struct stage, 1);
                table_put(&by_name, stage->name, kept);
                recording_add_stage(merged, kept);
            }
            if (!kept->name || (stage_fails_run(stage) && !stage_fails_run(kept))) {
                *kept = *stage;
            }
            LIST_EXTEND(arena, &attachments, stage->result.attachments);
            kept->result.attachments = attachments;
            if (stage->covered_files.count) {
                LIST_PUSH(arena, &covering, stage);
            }
        }
    }
    if (covering.count > 1) {
        merge_coverage(arena, covering, table_get(&by_name, covering.items[0]->name));
    } else if (covering.count) {
        stage_judge_coverage(arena, table_get(&by_name, covering.items[0]->name));
    }
    table_destroy(&by_name);
}

void merge_runs(const struct recording *recordings, size_t count, struct recording *merged) {
    struct part *parts = ARENA_NEW(&merged->arena, struct part, count);
    for (size_t i = 0; i < count; i++) {
        char *rest = NULL;
        unsigned long number =
            strtoul(recordings[i].run.shard ? recordings[i].run.shard : "", &rest, 10);
        unsigned long total = *rest == '/' ? strtoul(rest + 1, NULL, 10) : 0;
        bool is_shard = number >= 1 && number <= total;
        parts[i] = (struct part){&recordings[i], is_shard ? number : 0, is_shard ? total : 0};
    }
    qsort(parts, count, sizeof *parts, compare_parts);
    const struct run *first = &parts[0].recording->run;
    merged->run = (struct run){.host = first->host,
                               .commit = first->commit,
                               .branch = first->branch,
                               .suites = first->suites,
                               .build_type = first->build_type,
                               .selection = first->selection,
                               .baseline = first->baseline,
                               .checker = first->checker,
                               .build = first->build};
    add_stages(parts, count, true, merged);
    const struct recording **sources =
        choose_results(parts, count, merged, check_shards(parts, count, merged));
    for (size_t i = 0; i < count; i++) {
        add_part(merged, parts[i].recording, sources);
    }
    add_stages(parts, count, false, merged);
    strings_sort_unique(&merged->run.missing);
    recording_seal(merged);
}
