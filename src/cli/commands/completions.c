/* `tare completions` */
#include "cli/commands/reference.h"

extern const char tare_bash_in[], tare_zsh_in[], tare_fish_in[];

/** For zsh and fish, in which these are the bytes that double quotes leave special. */
static void add_quoted(struct buffer *out, const char *text, const char *special) {
    buffer_put(out, '"');
    buffer_add_escaped(out, text, special);
    buffer_put(out, '"');
}

static const char ZSH_SPECIAL[] = "\\\"$`";
static const char FISH_SPECIAL[] = "\\\"$";

/* The script does without the package bash-completion, which clusters often lack. */
static void bash_list(struct arena *arena, const struct command *command, struct buffer *out) {
    (void)arena;
    buffer_format(out, "%s ", command->name);
}

static void bash_describe(struct arena *arena, const struct command *command, struct buffer *out) {
    static const char *const kinds[] = {[VALUE_IS_TEXT] = "text",
                                        [VALUE_IS_CHOICE] = "choice",
                                        [VALUE_IS_FILE] = "file",
                                        [VALUE_IS_FOLDER] = "folder",
                                        [VALUE_IS_PROGRAM] = "program"};
    flag_list flags = reference_flags(arena, command);
    string_list names = {0};
    buffer_format(out, "    1%s)\n        case $before in\n", command->name);
    for (size_t i = 0; i < flags.count; i++) {
        const struct flag *flag = &flags.items[i];
        strings_extend(arena, &names, flag->names);
        if (flag->takes == VALUE_REQUIRED) {
            buffer_format(out, "        %s) kind=%s choices='%s' ;;\n",
                          strings_join(arena, flag->names, " | "), kinds[flag->kind],
                          strings_join(arena, flag->choices, " "));
        }
    }
    buffer_format(out, "        *) flags='%s' ;;\n        esac\n        ;;\n",
                  strings_join(arena, names, " "));
}

static void zsh_list(struct arena *arena, const struct command *command, struct buffer *out) {
    buffer_add(out, "        ");
    add_quoted(out, arena_format(arena, "%s:%s", command->name, command->help), ZSH_SPECIAL);
    buffer_put(out, '\n');
}

/** What _arguments calls a spec. Every option may be given again. */
static const char *zsh_spec(struct arena *arena, const struct flag *flag, const char *name) {
    static const char *const actions[] = {[VALUE_IS_TEXT] = " ",
                                          [VALUE_IS_CHOICE] = "",
                                          [VALUE_IS_FILE] = "_files",
                                          [VALUE_IS_FOLDER] = "_files -/",
                                          [VALUE_IS_PROGRAM] = "_command_names -e"};
    bool is_required = flag->takes == VALUE_REQUIRED;
    bool is_attached = flag->takes == VALUE_ATTACHED;
    struct buffer spec = {0};
    buffer_format(&spec, "*%s%s[", name,
                  is_attached                     ? "=-"
                  : is_required && name[1] == '-' ? "="
                                                  : "");
    buffer_add_escaped(&spec, flag->help, "\\[]");
    buffer_put(&spec, ']');
    if (is_required || is_attached) {
        buffer_add(&spec, is_attached ? "::" : ":");
        buffer_add_escaped(&spec, flag->value_name, "\\:");
        buffer_format(&spec, ":%s", actions[flag->kind]);
    }
    if (flag->choices.count) {
        bool is_open = strchr(flag->choices.items[0], ':');
        buffer_add(&spec, is_open ? "{compadd -S '' " : "{compadd ");
        buffer_add_escaped(&spec, strings_join(arena, flag->choices, " "), ":");
        buffer_put(&spec, '}');
    }
    return buffer_finish(&spec, arena);
}

static void zsh_describe(struct arena *arena, const struct command *command, struct buffer *out) {
    flag_list flags = reference_flags(arena, command);
    buffer_format(out, "    %s) specs=(\n", command->name);
    for (size_t i = 0; i < flags.count; i++) {
        for (size_t name = 0; name < flags.items[i].names.count; name++) {
            buffer_add(out, "        ");
            add_quoted(out, zsh_spec(arena, &flags.items[i], flags.items[i].names.items[name]),
                       ZSH_SPECIAL);
            buffer_put(out, '\n');
        }
    }
    buffer_add(out, "    ) ;;\n");
}

static void fish_list(struct arena *arena, const struct command *command, struct buffer *out) {
    (void)arena;
    buffer_format(out, "complete -c tare -n '__tare_at \"\" help' -f -a %s -d ", command->name);
    add_quoted(out, command->help, FISH_SPECIAL);
    buffer_put(out, '\n');
}

static void fish_describe(struct arena *arena, const struct command *command, struct buffer *out) {
    static const char *const values[] = {[VALUE_IS_TEXT] = " -x",
                                         [VALUE_IS_CHOICE] = " -x",
                                         [VALUE_IS_FILE] = " -r",
                                         [VALUE_IS_FOLDER] =
                                             " -x -a '(__fish_complete_directories)'",
                                         [VALUE_IS_PROGRAM] = " -r -a '(__fish_complete_command)'"};
    flag_list flags = reference_flags(arena, command);
    for (size_t i = 0; i < flags.count; i++) {
        const struct flag *flag = &flags.items[i];
        buffer_format(out, "complete -c tare -n '__tare_at %s'", command->name);
        /* Not -s, with which fish would offer to run short options together. */
        for (size_t j = 0; j < flag->names.count; j++) {
            const char *name = flag->names.items[j];
            buffer_format(out, " -%c %s", name[1] == '-' ? 'l' : 'o', name + strspn(name, "-"));
        }
        buffer_add(out, flag->takes == VALUE_REQUIRED ? values[flag->kind] : "");
        if (flag->choices.count) {
            buffer_format(out, " -a '%s'", strings_join(arena, flag->choices, " "));
        }
        buffer_add(out, " -d ");
        add_quoted(out, flag->help, FISH_SPECIAL);
        buffer_put(out, '\n');
    }
}

static bool drive(struct driver *driver, const struct request *request, struct error *err) {
    static const struct reference_format shells[] = {
        {"bash", tare_bash_in, bash_list, bash_describe},
        {"zsh", tare_zsh_in, zsh_list, zsh_describe},
        {"fish", tare_fish_in, fish_list, fish_describe},
    };
    const struct reference_format *shell =
        request->operands.count == 1 ? ROW_NAMED(shells, request->operands.items[0]) : NULL;
    if (shell) {
        reference_write(shell, &driver->arena, &driver->text);
    }
    return shell || FAIL(err, "name one shell, bash, zsh or fish, as in `tare completions bash`");
}

const struct command COMMAND_COMPLETIONS = {
    .name = "completions",
    .help = "print the completions for a shell",
    .usage = "Usage: tare completions SHELL\n"
             "\n"
             "Prints a script that completes tare's commands and options in bash, zsh or fish.\n"
             "The Debian package puts them in place; otherwise have your shell read this.\n",
    .has_no_project = true,
    .drive = drive,
};
