// The git repository of the current folder, which is only ever read.
#pragma once

#include "base/status.h"
#include "os/text.h"

typedef struct {
    const char *top;     // of the user's working tree
    const char *git_dir; // absolute
    const char *within;  // the current folder, from the top: "" or with a final slash
    const char *scratch; // a folder of our own
} repository;

// Also drops git's variables, such as GIT_INDEX_FILE, through which a build would write to the
// user's repository. Whatever it gives, `repository_close` must follow.
status repository_open(repository *repo, reason *why);
void repository_close(repository *repo);

// Runs a shell script with the repository's git, and gives what it printed, in pieces that end with
// `separator`. `why` may be NULL.
status repository_run(const repository *repo, text_list *answers, char separator,
                      const char *script, reason *why);

// To a full hash.
status repository_resolve(const repository *repo, const char **commit, const char *revision,
                          reason *why);
// `field` is one of git's placeholders, such as "%s".
const char *repository_describe(const repository *repo, const char *commit, const char *field);
text_list repository_parents(const repository *repo, const char *commit);
// Their latest common ancestor, or NULL.
const char *repository_fork(const repository *repo, const char *a, const char *b);
// From `from` to `to`, with both, by first parents where it can. Empty if there is no such way.
text_list repository_path(const repository *repo, const char *from, const char *to);
// The commits that `to` has and `from` lacks, the latest first.
text_list repository_between(const repository *repo, const char *from, const char *to);
// Whether git tracks that path of the current folder, or anything under it.
bool repository_tracks(const repository *repo, const char *path);
