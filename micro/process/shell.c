#include "process/shell.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/binary.h"

static const char SPECIAL[] = "\"'\\$`|&;<>()*?[]{}~#!\n\t";

static text_list words_of(const char *command) {
    text_list words = {0}, parts = text_split(command, ' ');
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i][0])
            text_list_add(&words, parts.items[i]);
    return words;
}

static const char *locate(const char *word) {
    if (!strchr(word, '/'))
        return find_program(word);
    return access(word, X_OK) == 0 ? word : NULL;
}

// A shell runs a file of commands that has no "#!", and exec does not.
static bool can_exec(const char *path) {
    char magic[2] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    bool known = fread(magic, sizeof magic, 1, file) == 1 &&
                 (memcmp(magic, "#!", 2) == 0 || memcmp(magic, "\177E", 2) == 0);
    fclose(file);
    return known;
}

bool shell_is_needless(const char *command) {
    text_list words = words_of(command);
    return !strpbrk(command, SPECIAL) && words.count > 0 && !strchr(words.items[0], '=') &&
           locate(words.items[0]) && can_exec(locate(words.items[0]));
}

text_list shell_words(const char *command) {
    text_list words = {0};
    for (const char *at = command; *at; at += *at != '\0') {
        const char *closing = strchr("'\"", *at) ? strchr(at + 1, *at) : NULL;
        if (closing)
            text_list_add_new(&words, text_format("%.*s", (int)(closing - at - 1), at + 1));
        size_t length = strcspn(at, " \t\n'\"`|&;<>()=:,");
        if (length > 0)
            text_list_add_new(&words, text_format("%.*s", (int)length, at));
        at += length > 0 ? length - 1 : 0;
    }
    return words;
}

bool shell_is_variable(const char *name) {
    bool plain = *name && !isdigit((uint8_t)*name);
    for (; *name; name++)
        plain &= isalnum((uint8_t)*name) || *name == '_';
    return plain;
}

process_spec shell_process(const char *command, bool through_shell) {
    process_spec spec = {.program = "/bin/sh"};
    spec.arguments = words_of(through_shell ? "/bin/sh -c" : command);
    if (through_shell)
        text_list_add(&spec.arguments, command);
    else
        spec.program = locate(spec.arguments.items[0]);
    return spec;
}

const char *shell_anchored(const char *command, const char *folder) {
    const char *start = command + strspn(command, " ");
    const char *word = text_format("%.*s", (int)strcspn(start, " "), start);
    bool is_relative = *word != '/' && strchr(word, '/') && !strchr(word, '=');
    return folder && is_relative ? text_format("%s/%s", text_shell_word(folder), start) : command;
}

process_spec shell_process_in(const char *command, bool through_shell, const char *folder) {
    process_spec spec = shell_process(command, through_shell);
    if (!through_shell)
        spec.program = shell_process(shell_anchored(command, folder), false).program;
    spec.folder = folder;
    return spec;
}

const char *shell_program(const char *command, const char *name, const char *value) {
    text_list words = words_of(command);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = text_replace(words.items[i], '"', "");
        const char *variable = text_format("$%s/", name);
        if (g_str_has_prefix(word, variable))
            return locate(text_format("%s/%s", value, word + strlen(variable)));
        if (!strchr(word, '='))
            return strpbrk(word, SPECIAL) ? NULL : locate(word);
    }
    return NULL;
}
