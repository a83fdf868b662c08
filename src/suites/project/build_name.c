/* The name of a build whose project gives it none: main-Linux-gcc-12.2.0-coverage-mpi. */
#include "base/address.h"
#include "base/shell.h"
#include "base/text.h"
#include "os/path_lookup.h"
#include "process/pool/ask.h"
#include "suites/project/loader.h"
#include "suites/project/machine.h"

#include <ctype.h>
#include <sys/utsname.h>

enum {
    COMPILER_SECONDS = 20,
    LONGEST_NAME = 255, /**< What CDash can store. */
    LENGTH_OF_HASH = 9,
};

static const char *preset_value(const struct loader *loader, const char *name,
                                const char *otherwise) {
    const char *entry = environment_find(loader->request->preset, name);
    return entry ? strchr(entry, '=') + 1 : otherwise;
}

/** The words that start the compiler that CMake is likely to take. */
static string_list find_compiler(const struct loader *loader) {
    static const char *const variables[] = {"CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER"};
    static const char *const environment[] = {"CXX", "CC"};
    string_list words = {0};
    for (size_t i = 0; !words.count && i < COUNT_OF(variables); i++) {
        const char *value = defines_get(&loader->typed_defines, variables[i]);
        value = value ? value : defines_get(&loader->own_defines, variables[i]);
        value = value ? value : preset_value(loader, variables[i], NULL);
        if (value && value[0]) {
            LIST_PUSH(loader->arena, &words, arena_copy(loader->arena, value, strcspn(value, ";")));
        }
    }
    for (size_t i = 0; !words.count && i < COUNT_OF(environment); i++) {
        const char *value = loader_variable(loader, (string_list){0}, environment[i]);
        value = preset_value(loader, environment[i], value);
        if (value) {
            shell_split(loader->arena, value, &words, ERROR_IGNORED);
        }
    }
    if (!words.count) {
        LIST_PUSH(loader->arena, &words, path_find_program(loader->arena, "c++") ? "c++" : "cc");
    }
    return words;
}

/** The first word like 12.2.0 outside brackets, which hold the packager's version; or NULL. */
static const char *find_version(struct arena *arena, const char *text) {
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        size_t length = strspn(at, "0123456789.");
        bool starts_word = at == text || at[-1] == ' ' || at[-1] == 'V';
        if (depth == 0 && starts_word && isdigit((unsigned char)*at) && memchr(at, '.', length)) {
            return arena_copy(arena, at, length - (at[length - 1] == '.'));
        }
    }
    return NULL;
}

static void describe_compiler(const struct loader *loader) {
    static const struct {
        const char *sign;
        const char *name;
    } makers[] = {{"Intel", "intel"},
                  {"clang version", "clang"},
                  {"Free Software Foundation", "gcc"},
                  {"(GCC)", "gcc"}};
    struct project *project = loader->project;
    struct step step = {.command = find_compiler(loader),
                        .folder = project->source,
                        .environment = project->environment};
    LIST_PUSH(loader->arena, &step.command, "--version");
    struct question question = {.step = step, .timeout = COMPILER_SECONDS};
    const char *text = ask_for_text(loader->request->pool, loader->arena, question, ERROR_IGNORED);
    if (!text) {
        return;
    }
    for (size_t i = 0; !project->compiler && i < COUNT_OF(makers); i++) {
        project->compiler = strstr(text, makers[i].sign) ? makers[i].name : NULL;
    }
    project->compiler = project->compiler ? project->compiler : path_name(step.command.items[0]);
    project->compiler_version = find_version(loader->arena, text);
}

static void add_settings(const struct loader *loader, string_list *parts) {
    static const struct {
        const char *setting;
        const char *word; /**< For a flag; for any other, it follows the value. */
    } named[] = {{"preset", ""},           {"build_type", ""},           {"generator", ""},
                 {"coverage", "coverage"}, {"sanitizer", "-sanitizer"},  {"memcheck", ""},
                 {"profile", "-profile"},  {"clang_tidy", "clang-tidy"}, {"lto", "lto"}};
    struct arena *arena = loader->arena;
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        const struct setting *setting = setting_find(named[i].setting);
        string_list value = setting_get(setting, &loader->project->settings, arena);
        string_list usual = setting_get(setting, &loader->defaults, arena);
        if (value.count && (!usual.count || strcmp(value.items[0], usual.items[0]) != 0)) {
            strings_format(arena, parts, "%s%s",
                           setting->kind == SETTING_FLAG ? "" : value.items[0], named[i].word);
        }
    }
}

static void add_defines(const struct loader *loader, string_list *parts) {
    string_list changed = {0};
    for (size_t i = 0; i < loader->typed_defines.all.count; i++) {
        const struct define *define = loader->typed_defines.all.items[i];
        const char *own = defines_get(&loader->own_defines, define->name);
        if (strcmp(define->name, "CMAKE_BUILD_TYPE") != 0 &&
            (!own || strcmp(own, define_value(define)) != 0)) {
            strings_format(loader->arena, &changed, "%s=%s", define->name, define_value(define));
        }
    }
    strings_sort_unique(&changed);
    strings_extend(loader->arena, parts, changed);
}

/* The name goes into addresses and file names. One that is cut ends in a hash, and so stays apart.
 */
static const char *fit_name(struct arena *arena, const char *whole) {
    struct buffer name = {0};
    for (const char *at = whole; *at; at++) {
        bool is_plain = isalnum((unsigned char)*at) || strchr("+-._=", *at) || (*at & 0x80);
        buffer_put(&name, (char)(is_plain ? *at : *at == '/' ? '-' : '_'));
    }
    if (name.length > LONGEST_NAME) {
        name.length = text_head(buffer_slice(&name), LONGEST_NAME - LENGTH_OF_HASH).length;
        buffer_format(&name, "-%08x", (unsigned)table_hash(slice_of(whole)));
    }
    return buffer_finish(&name, arena);
}

void loader_name_build(struct loader *loader) {
    struct arena *arena = loader->arena;
    struct project *project = loader->project;
    describe_compiler(loader);
    if (project->settings.name) {
        return;
    }
    struct utsname system = {0};
    uname(&system);
    string_list parts = {0};
    STRINGS_ADD(arena, &parts, machine_branch(loader->request->pool, arena, project->source),
                system.sysname, project->compiler, project->compiler_version);
    add_settings(loader, &parts);
    strings_extend(arena, &parts, loader->changes);
    add_defines(loader, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        parts.items[i] = address_strip_secrets(arena, parts.items[i], &(string_list){0});
    }
    project->settings.name =
        fit_name(arena, text_repair(arena, slice_of(strings_join(arena, parts, "-"))).data);
}
