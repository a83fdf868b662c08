#include "drivers/bisect/finding.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DESCRIBED = 3
};

static const double LEAST_SHARE = 2.0 / 3;

const char *step_verdict_name(enum step_verdict verdict) {
    static const char *const names[] = {[STEP_GOOD] = "good",
                                        [STEP_BAD] = "bad",
                                        [STEP_SKIPPED] = "skipped",
                                        [STEP_INCONCLUSIVE] = "inconclusive"};
    return names[verdict];
}

finding_list finding_list_in_state(struct arena *arena, finding_list findings,
                                   enum finding_state state) {
    finding_list chosen = {0};
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].state == state) {
            LIST_PUSH(arena, &chosen, findings.items[i]);
        }
    }
    return chosen;
}

const char *finding_list_describe(struct arena *arena, finding_list findings) {
    string_list parts = {0};
    for (size_t i = 0; i < findings.count && i < MOST_DESCRIBED; i++) {
        strings_format(arena, &parts, "%s: %s", findings.items[i].id, findings.items[i].text);
    }
    if (findings.count > MOST_DESCRIBED) {
        strings_format(arena, &parts, "and %zu more", findings.count - MOST_DESCRIBED);
    }
    return parts.count ? strings_join(arena, parts, "; ") : NULL;
}

static const struct finding *find(const struct bisect_step *step, const char *id,
                                  const char *metric) {
    for (size_t i = 0; i < step->findings.count; i++) {
        const struct finding *finding = &step->findings.items[i];
        if (strcmp(finding->id, id) == 0 && string_equal(finding->metric, metric)) {
            return finding;
        }
    }
    return NULL;
}

/* A test that fails here, and is only slower in BAD, has another fault than the one sought. */
static const char *explain_gap(struct arena *arena, const struct bisect_step *step,
                               const struct finding *symptom) {
    const struct finding *status = find(step, symptom->id, NULL);
    return status && status->state == FINDING_WORSE
               ? arena_format(arena, "%s cannot be measured: %s", symptom->id, status->text)
           : step->obstacle ? step->obstacle
                            : arena_format(arena, "%s is missing or was not compared", symptom->id);
}

struct step_judgement step_judge(struct arena *arena, const struct bisect_step *step,
                                 finding_list symptoms) {
    finding_list seen = {0};
    const char *gap = NULL;
    for (size_t i = 0; i < symptoms.count; i++) {
        const struct finding *symptom = &symptoms.items[i];
        const struct finding *finding = find(step, symptom->id, symptom->metric);
        if (finding) {
            LIST_PUSH(arena, &seen, *finding);
        } else if (!gap && !(symptom->is_new && step->findings.count)) {
            /* A test that has yet to be written does not fail. */
            gap = explain_gap(arena, step, symptom);
        }
    }
    const char *worse =
        finding_list_describe(arena, finding_list_in_state(arena, seen, FINDING_WORSE));
    const char *unsure =
        finding_list_describe(arena, finding_list_in_state(arena, seen, FINDING_UNSURE));
    return worse    ? (struct step_judgement){STEP_BAD, worse}
           : gap    ? (struct step_judgement){STEP_SKIPPED, gap}
           : unsure ? (struct step_judgement){STEP_INCONCLUSIVE, unsure}
                    : (struct step_judgement){STEP_GOOD, finding_list_describe(arena, seen)};
}

/* By the intervals, so that noise alone does not make a loss look spread. */
finding_list step_unexplained(struct arena *arena, const struct bisect_step *step,
                              finding_list symptoms) {
    finding_list rest = {0};
    for (size_t i = 0; i < symptoms.count; i++) {
        const struct finding *symptom = &symptoms.items[i];
        const struct finding *own = find(step, symptom->id, symptom->metric);
        if (!own || own->state != FINDING_WORSE ||
            (symptom->metric && log(own->high) < LEAST_SHARE * log(symptom->low))) {
            LIST_PUSH(arena, &rest, *symptom);
        }
    }
    return rest;
}
