/* Starts the ranks of an MPI test on the nodes that it was given. */
#include "engine/slurm/cluster.h"

index_list cluster_nodes_of(const struct task *task, struct arena *arena) {
    index_list nodes = task->placed.ranks;
    if (!nodes.count) {
        LIST_PUSH(arena, &nodes, task->placed.node);
    }
    return nodes;
}

bool cluster_places_ranks(const struct test *test) {
    return test->needs.ranks && !test->needs.has_own_launcher;
}

static string_list launcher_for(const struct cluster *cluster, const struct task *task,
                                struct arena *arena) {
    index_list nodes = cluster_nodes_of(task, arena);
    string_list names = {0};
    for (size_t rank = 0; rank < task->test->needs.ranks; rank++) {
        size_t node = nodes.items[rank < nodes.count ? rank : 0];
        LIST_PUSH(arena, &names, cluster->executor.nodes.items[node].name);
    }
    string_list words = mpi_words(arena, &cluster->launcher, task->test->needs.ranks, names);
    if (mpi_inherits_gpus(words)) {
        grants_ask(&cluster->allocation.grants, arena, nodes, &words);
    }
    return words;
}

/* The test has those nodes to itself, so each rank sees all the GPUs that tare may use there. */
static string_list show_gpus_by_node(const struct nodes *nodes, index_list ranks,
                                     struct arena *arena) {
    string_list entries = {0};
    for (size_t i = 0; i < ranks.count; i++) {
        const struct cluster_node *node = &nodes->items[ranks.items[i]];
        bool is_new = !i || ranks.items[i] != ranks.items[i - 1];
        string_list own = is_new ? resources_show_all(&node->resources, arena) : (string_list){0};
        for (size_t j = 0; j < own.count; j++) {
            strings_format(arena, &entries, "%s:%s", node->name, own.items[j]);
        }
    }
    return entries;
}

void cluster_place_ranks(const struct cluster *cluster, const struct task *task, struct job *job,
                         struct arena *arena) {
    if (cluster_places_ranks(task->test)) {
        string_list launcher = launcher_for(cluster, task, arena);
        step_list steps = {0};
        for (size_t i = 0; i < job->steps.count; i++) {
            LIST_PUSH(arena, &steps, job->steps.items[i]);
            struct step *step = &steps.items[i];
            step->launcher = step->launcher.count ? launcher : (string_list){0};
            step->environment = mpi_srun_environment(arena, step->launcher, step->environment);
        }
        job->steps = steps;
        job->spans_nodes = task->placed.ranks.count > 0;
    }
    if (task->test->needs.resources.count) {
        job->node_environment =
            show_gpus_by_node(&cluster->executor.nodes, task->placed.ranks, arena);
    }
}
