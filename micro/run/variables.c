#include "run/variables.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process/shell.h"
#include "worker/crash_log.h"

bool is_read_by_libc(const char *name) {
    static const char *const starts[] = {
        "GLIBC_TUNABLES",         "MALLOC_ARENA_",   "MALLOC_MMAP_",  "MALLOC_TOP_PAD_",
        "MALLOC_TRIM_THRESHOLD_", "MALLOC_PERTURB_", "MALLOC_CHECK_", "LD_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (g_str_has_prefix(name, starts[i]))
            return true;
    return false;
}

// A result file gets passed around, so a value is shown only if it looks like a setting, under a
// name that does not suggest a secret.
static bool may_be_secret(const char *name, const char *value) {
    return g_regex_match_simple("KEY|TOKEN|SECRET|PASS|AUTH|CRED|COOKIE|PRIVATE|SESSION|SALT|SIGN|"
                                "(^|_)(PWD?|PIN|DSN|UR[IL])($|_)",
                                name, G_REGEX_CASELESS, 0) ||
           !g_regex_match_simple("^([\\w.+-]{0,19}|/[\\w./:+-]*|([\\w.]+[=:][\\w.-]{1,19}[,:]?)+)$",
                                 value, 0, 0) ||
           g_regex_match_simple("pass|secret|token", value, G_REGEX_CASELESS, 0);
}

// mimalloc and tcmalloc go through the environment themselves, for names that begin with their own.
static bool is_named_after(const variant_plan *one, const char *name) {
    if (!one->preload)
        return false;
    const char *own = basename(one->preload->path);
    own += g_str_has_prefix(own, "lib") ? strlen("lib") : 0;
    size_t length = strcspn(own, "._-");
    return length > 0 && strncasecmp(name, own, length) == 0 && name[length] == '_';
}

text_list variables_inherited(const variant_run *one) {
    text_list changes = one->planned->environment, inherited = {0},
              replaced = text_split("LD_PRELOAD", ' ');
    text_list_add(&replaced, CRASH_LOG_VARIABLE);
    for (size_t i = 0; i < changes.count; i++)
        text_list_add(&replaced, text_split(changes.items[i], '=').items[0]);
    for (char **entry = environ; *entry; entry++) {
        const char *name = text_split(*entry, '=').items[0], *value = strchr(*entry, '=');
        if (!value || text_list_has(&replaced, name) ||
            !(text_list_has(&one->variables_read, name) || is_read_by_libc(name) ||
              is_named_after(one->planned, name)))
            continue;
        text_list_add(&inherited,
                      may_be_secret(name, value + 1) ? text_format("%s=(hidden)", name) : *entry);
    }
    return inherited;
}

void variables_warn_of_unread(variant_run *one) {
    for (size_t i = 0; i < one->planned->switches.count; i++) {
        const char *name = one->planned->switches.items[i].name;
        if (!variant_passes_on(one->planned, name) || is_read_by_libc(name) ||
            text_list_has(&one->variables_read, name))
            continue;
        const char *hint = text_suggest(name, &one->variables_read);
        text_list_add(&one->gate.warnings,
                      text_format("nothing was seen to read %s, so that switch may do nothing: "
                                  "getenv was never asked for it%s%s",
                                  name, g_str_has_prefix(hint, "did you") ? "; " : "",
                                  g_str_has_prefix(hint, "did you") ? hint : ""));
    }
}

bool command_mentions(const char *command, const char *name) {
    if (text_has_word(command, strlen(command), name))
        return true;
    text_list words = shell_words(command);
    for (size_t i = 0; i < words.count; i++) {
        const char *program = strchr(words.items[i], '/') ? NULL : find_program(words.items[i]);
        if (binary_has_word(words.items[i], name) || (program && binary_has_word(program, name)))
            return true;
    }
    return false;
}
