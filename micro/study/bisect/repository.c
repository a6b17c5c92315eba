#include "study/bisect/repository.h"

#include <stdlib.h>
#include <string.h>

#include "os/files.h"
#include "os/places.h"
#include "process/shell.h"
#include "run/programs/launch.h"

status repository_run(const repository *repo, text_list *answers, char separator,
                      const char *script, reason *why) {
    launch_options files = {.output = text_format("%s/answer", repo->scratch),
                            .errors = text_format("%s/errors", repo->scratch),
                            .stream_bytes = UINT64_MAX};
    // The user's hooks and file monitor are for the user's own checkout.
    process_spec spec = shell_process(
        text_format("git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false "
                    "\"$@\"; }; set -e; %s",
                    script),
        true);
    spec.folder = repo->top;
    if (repo->git_dir) {
        text_list_add(&spec.environment, text_format("GIT_DIR=%s", repo->git_dir));
        text_list_add(&spec.environment, text_format("GIT_WORK_TREE=%s", repo->top));
    }
    launch_result ran = launch(spec, &files);
    *answers = ran.trouble ? (text_list){0} : read_pieces(files.output, separator);
    if (!ran.trouble)
        return STATUS_OK;
    const char *words = ran.last_words ? ran.last_words : ran.trouble;
    return FAIL(why ? why : &(reason){""}, STATUS_BAD_INPUT, "git failed: %s",
                text_replace(g_strchomp(text_format("%s", words)), '\n', " | "));
}

// Empty if it failed.
static text_list lines_of(const repository *repo, const char *script) {
    text_list lines;
    repository_run(repo, &lines, '\n', script, NULL);
    return lines;
}

// NULL if there is none.
static const char *first_line(const repository *repo, const char *script) {
    text_list lines = lines_of(repo, script);
    return lines.count > 0 ? lines.items[0] : NULL;
}

status repository_open(repository *repo, reason *why) {
    text_list places;
    *repo = (repository){0};
    if (scratch_hold(&repo->scratch, why) != STATUS_OK ||
        repository_run(repo, &places, '\n',
                       "git rev-parse --show-toplevel --absolute-git-dir --show-prefix",
                       why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (places.count != 3)
        return FAIL(why, STATUS_BAD_INPUT, "the repository's path has a line break in it");
    *repo = (repository){places.items[0], places.items[1], places.items[2], repo->scratch};
    text_list variables = lines_of(repo, "git rev-parse --local-env-vars");
    // Settings, such as safe.directory, are no way into a repository.
    for (size_t i = 0; i < variables.count; i++)
        if (!g_str_has_prefix(variables.items[i], "GIT_CONFIG_"))
            unsetenv(variables.items[i]);
    return STATUS_OK;
}

void repository_close(repository *repo) {
    if (repo->scratch)
        remove_folder(repo->scratch);
}

static const char *shallow_hint(const repository *repo) {
    return g_strcmp0(first_line(repo, "git rev-parse --is-shallow-repository"), "true") == 0
               ? "; this clone is shallow, and `git fetch --unshallow` gets its history"
               : "";
}

status repository_resolve(const repository *repo, const char **commit, const char *revision,
                          reason *why) {
    // In two steps, since a revision such as ":/text" would take the suffix for its own.
    *commit = first_line(repo, text_format("name=$(git rev-parse --verify --end-of-options %s); "
                                           "git rev-parse --verify \"$name^{commit}\"",
                                           text_shell_word(revision)));
    if (!*commit || **commit == '^')
        return FAIL(why, STATUS_BAD_INPUT, "'%s' is no commit of %s%s", revision, repo->top,
                    shallow_hint(repo));
    return STATUS_OK;
}

const char *repository_describe(const repository *repo, const char *commit, const char *field) {
    const char *line = first_line(
        repo, text_format("git rev-list -1 --no-commit-header --encoding=UTF-8 --format=%s %s --",
                          text_shell_word(field), commit));
    return line ? line : "";
}

text_list repository_parents(const repository *repo, const char *commit) {
    return lines_of(repo, text_format("git rev-parse %s^@", commit));
}

const char *repository_fork(const repository *repo, const char *a, const char *b) {
    return first_line(repo, text_format("git merge-base %s %s", a, b));
}

text_list repository_path(const repository *repo, const char *from, const char *to) {
    text_list backwards = {0}, path = {0};
    text_list lines =
        lines_of(repo, text_format("git rev-list --ancestry-path --parents %s..%s --", from, to));
    GHashTable *descendants = text_table();
    for (size_t i = 0; i < lines.count; i++) {
        char **family = text_split(lines.items[i], ' ').items;
        g_hash_table_insert(descendants, family[0], (void *)(family + 1));
    }
    for (char **parent; (parent = (char **)g_hash_table_lookup(descendants, to)); to = *parent) {
        text_list_add(&backwards, to);
        while (parent[1] && strcmp(*parent, from) != 0 &&
               !g_hash_table_contains(descendants, *parent))
            parent++;
    }
    if (backwards.count > 0)
        text_list_add(&backwards, from);
    while (backwards.count > 0)
        text_list_add(&path, backwards.items[--backwards.count]);
    return path;
}

text_list repository_between(const repository *repo, const char *from, const char *to) {
    return lines_of(repo, text_format("git rev-list --topo-order %s..%s --", from, to));
}

bool repository_tracks(const repository *repo, const char *path) {
    return first_line(repo, text_format("git --literal-pathspecs ls-files -- %s",
                                        text_shell_word(text_format("%s%s", repo->within, path))));
}
