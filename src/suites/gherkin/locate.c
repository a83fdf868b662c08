/* Where packages put gherkin-languages.json. The nearest and newest comes first. */
#include "base/buffer.h"
#include "base/path.h"
#include "suites/gherkin/dialect.h"

#include <glob.h>
#include <stdlib.h>

#define NPM "node_modules/{,@cucumber/cucumber/node_modules/}@cucumber/gherkin/{dist,dist/src,src}"
#define GEM "gems/{cucumber-,}gherkin-[0-9]*/lib/gherkin"

static const char BELOW_PREFIX[] =
    "{lib{,64}/python3*/{site,dist}-packages/gherkin,lib/" NPM ",lib/ruby/gems/*/" GEM
    ",share/{gem/ruby,rubygems-integration}/*/" GEM ",lib/ruby/vendor_ruby/gherkin}";

static const char *look(struct arena *arena, const char *folder, const char *below) {
    if (!folder || !folder[0]) {
        return NULL;
    }
    struct buffer pattern = {0};
    buffer_add_escaped(&pattern, folder, "*?[{},\\");
    buffer_format(&pattern, "/%s/gherkin-languages.json", below);
    glob_t matches = {0};
    const char *found = NULL;
    bool any = glob(buffer_string(&pattern), GLOB_BRACE, NULL, &matches) == 0;
    for (size_t i = 0; any && i < matches.gl_pathc; i++) {
        if (!found || strverscmp(matches.gl_pathv[i], found) > 0) {
            found = arena_string(arena, matches.gl_pathv[i]);
        }
    }
    globfree(&matches);
    buffer_destroy(&pattern);
    return found ? path_tidy(arena, found) : NULL;
}

static const char *look_upwards(struct arena *arena, const char *folder) {
    for (;; folder = path_folder(arena, folder)) {
        const char *found = look(arena, folder, NPM);
        if (found || strcmp(folder, "/") == 0) {
            return found;
        }
    }
}

/** The folders above those of $PATH are the active virtual environments and their like. */
static string_list prefixes(struct arena *arena) {
    string_list list = {0};
    const char *home = getenv("HOME");
    STRINGS_ADD(arena, &list, getenv("VIRTUAL_ENV"),
                home ? path_join(arena, home, ".local") : NULL);
    string_list folders = strings_split(arena, getenv("PATH"), ":");
    for (size_t i = 0; i < folders.count; i++) {
        if (folders.items[i][0] == '/') {
            LIST_PUSH(arena, &list, path_from(arena, folders.items[i], ".."));
        }
    }
    STRINGS_ADD(arena, &list, "/usr/local", "/usr");
    return list;
}

const char *languages_locate(struct arena *arena, const char *near) {
    const char *found = look_upwards(arena, near);
    found = found ? found : look(arena, getenv("GEM_HOME"), GEM);
    found = found ? found : look(arena, getenv("HOME"), ".gem/ruby/*/" GEM);
    found = found ? found : look(arena, "/var/lib/gems", "*/" GEM);
    string_list places = prefixes(arena);
    for (size_t i = 0; !found && i < places.count; i++) {
        found = look(arena, places.items[i], BELOW_PREFIX);
    }
    return found;
}
