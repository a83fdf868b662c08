#include "store/tree_stores.h"

#include "base/table.h"
#include "os/file.h"
#include "os/path_lookup.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const char *name_of(struct arena *arena, const char *path) {
    return arena_format(arena, "%016" PRIx64, table_hash(slice_of(path)));
}

/** The folder with the links of `tree`; NULL if the user has no home. */
static const char *links_of(struct arena *arena, const char *tree) {
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (!state || state[0] != '/') {
        state = home && home[0] == '/' ? path_join(arena, home, ".local/state") : NULL;
    }
    return state ? arena_format(arena, "%s/tare/trees/%s", state, name_of(arena, tree)) : NULL;
}

void tree_stores_note(struct arena *arena, const char *tree, const char *store) {
    const char *links = path_below(path_folder(arena, store), tree) ? NULL : links_of(arena, tree);
    const char *link = links ? path_join(arena, links, name_of(arena, store)) : NULL;
    struct error unsaid;
    for (int tries = 0; link && symlink(store, link) != 0 && errno == ENOENT && !tries; tries++) {
        file_make_folders(links, &unsaid);
    }
}

static void add_store(struct arena *arena, const char *path, string_list *stores) {
    const char *store = path_resolve(arena, path);
    bool is_new = store != NULL;
    for (size_t i = 0; is_new && i < stores->count; i++) {
        is_new = !path_is_same(stores->items[i], store);
    }
    STRINGS_ADD(arena, stores, is_new ? store : NULL);
}

void tree_stores_find(struct arena *arena, const char *tree, string_list *stores) {
    for (const char *folder = tree, *last = NULL; !string_equal(folder, last);) {
        add_store(arena, path_join(arena, folder, STORE_USUAL_NAME), stores);
        last = folder;
        folder = path_folder(arena, folder);
    }
    const char *folder = links_of(arena, tree);
    string_list links = folder ? path_glob(arena, folder, "*") : (string_list){0};
    for (size_t i = 0; i < links.count; i++) {
        add_store(arena, links.items[i], stores);
    }
}
