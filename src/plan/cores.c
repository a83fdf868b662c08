#include "plan/cores.h"

#include <limits.h>

/* While a choice is made, this marks the cores that it has. */
static const unsigned CHOSEN = 1U << 31;

/** The cores of one node, from `first` on, and how many of them are among the least used. */
struct node_room {
    size_t first;
    size_t room;
};

/* The tightest fit leaves whole nodes for wide tests. With none, the widest leaves least over. */
static bool fits_better(size_t room, size_t best, size_t wanted) {
    return best < wanted ? room > best : room >= wanted && room < best;
}

static struct node_room choose_node(const struct cores *cores, unsigned least, size_t wanted) {
    const struct core *all = cores->all.items;
    struct node_room best = {0};
    for (size_t end = 0; end < cores->all.count;) {
        struct node_room node = {.first = end};
        for (; end < cores->all.count && all[end].node == all[node.first].node; end++) {
            node.room += cores->users[end] == least;
        }
        best = fits_better(node.room, best.room, wanted) ? node : best;
    }
    return best;
}

void cores_take(struct cores *cores, size_t count, index_list *taken) {
    count = count < cores->all.count ? count : cores->all.count;
    while (taken->count < count) {
        unsigned least = UINT_MAX;
        for (size_t i = 0; i < cores->all.count; i++) {
            least = cores->users[i] < least ? cores->users[i] : least;
        }
        struct node_room node = choose_node(cores, least, count - taken->count);
        for (size_t i = node.first; node.room && taken->count < count; i++) {
            if (cores->users[i] == least) {
                cores->users[i] = CHOSEN | (least + 1);
                taken->items[taken->count++] = i;
                node.room--;
            }
        }
    }
    for (size_t i = 0; i < taken->count; i++) {
        cores->users[taken->items[i]] &= ~CHOSEN;
    }
}

void cores_release(struct cores *cores, index_list *taken) {
    while (taken->count) {
        cores->users[taken->items[--taken->count]]--;
    }
}
