#include "engine/slurm/grants.h"

#include "base/text.h"

#include <stdlib.h>

/** How many numbers there are in "1-3,7]". Leaves `*at` on what ends them. */
static size_t count_range(const char **at) {
    size_t count = 0;
    for (char *rest = (char *)*at;; rest++) {
        size_t first = strtoul(rest, &rest, 10);
        size_t last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;
        count += last - first + 1;
        if (*rest != ',') {
            *at = rest;
            return count;
        }
    }
}

/** How many hosts a list such as "a[1-2]b[3,5],c" names. It ends at a blank. */
static size_t count_hosts(const char *at) {
    size_t sum = 0;
    size_t product = 1;
    while (*at && *at != ' ') {
        char letter = *at++;
        if (letter == '[') {
            product *= count_range(&at);
        } else if (letter == ',') {
            sum += product;
            product = 1;
        }
    }
    return sum + product;
}

/** The GPUs in a line that ends like "GRES=gpu:a100:3(IDX:0,2-3),nvme(CNT:1)". */
static size_t count_gpus(const char *line) {
    size_t count = 0;
    const char *at = strstr(line, " GRES");
    for (at = at ? strchr(at, '=') : NULL; at; at = strchr(at, ',')) {
        at++;
        bool is_gpu = strncmp(at, "gpu:", 4) == 0 || strncmp(at, "gpu(", 4) == 0;
        at += strcspn(at, "(,");
        if (strncmp(at, "(IDX:", 5) == 0) {
            at += 5;
            size_t devices = count_range(&at);
            count += is_gpu ? devices : 0;
        }
    }
    return count;
}

static bool asks(struct arena *arena, const char *line, const char *key) {
    const char *at = strstr(line, key);
    return at && strstr(arena_copy(arena, at, strcspn(at, " ")), "gpu");
}

/* For the first task of a job array, scontrol shows all the tasks. */
struct grants grants_parse(struct arena *arena, struct slice text, const char *job, size_t nodes) {
    const char *head = arena_format(arena, "JobId=%s ", job);
    struct grants grants = {0};
    bool is_ours = false;
    bool is_per_node = false;
    bool has_gpus = false;
    for (struct slice slice; text_next_line(&text, &slice);) {
        slice = text_trim(slice);
        const char *line = arena_copy(arena, slice.data, slice.length);
        if (slice_take(&slice, "JobId=")) {
            is_ours = strncmp(line, head, strlen(head)) == 0;
        } else if (is_ours && slice_take(&slice, "Nodes=")) {
            size_t gpus = count_gpus(line);
            has_gpus |= gpus > 0;
            for (size_t left = count_hosts(line); left && grants.gpus.count <= nodes; left--) {
                LIST_PUSH(arena, &grants.gpus, gpus);
            }
        } else if (is_ours) {
            is_per_node |= asks(arena, line, "TresPerNode=");
            grants.is_total |= asks(arena, line, "TresPerJob=");
        }
    }
    bool is_needed = has_gpus && (grants.is_total || !is_per_node);
    return is_needed && grants.gpus.count == nodes ? grants : (struct grants){0};
}

static size_t least_of(index_list numbers) {
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < numbers.count; i++) {
        least = numbers.items[i] < least ? numbers.items[i] : least;
    }
    return least;
}

/* Only --gpus overrides a total, but not every cluster has that option, and alone it does not give
 * each node all of its own. Beside it, Slurm refuses a --gres that any node of the job lacks. */
void grants_ask(const struct grants *grants, struct arena *arena, index_list nodes,
                string_list *words) {
    index_list counts = {0};
    size_t sum = 0;
    for (size_t i = 0; grants->gpus.count && i < nodes.count; i++) {
        if (!i || nodes.items[i] != nodes.items[i - 1]) {
            LIST_PUSH(arena, &counts, grants->gpus.items[nodes.items[i]]);
            sum += grants->gpus.items[nodes.items[i]];
        }
    }
    size_t each = least_of(grants->is_total ? grants->gpus : counts);
    bool is_even = sum == each * counts.count;
    if (counts.count && !sum) {
        LIST_PUSH(arena, words, "--gres=none");
    }
    if (sum && is_even) {
        strings_format(arena, words, "--gres=gpu:%zu", each);
    }
    if (sum && (grants->is_total || !is_even)) {
        strings_format(arena, words, "--gpus=%zu", sum);
    }
}
