// Copies of a repository's files, in which to build.
#pragma once

#include "study/bisect/repository.h"

// Makes `tree` a repository of its own with that commit's files, and those of the submodules that
// the user has. With no commit they are the working tree's, less what git ignores and what was
// compiled. Gives STATUS_FAULT if it is only this commit that cannot be had.
status tree_make(const repository *repo, const char *commit, const char *tree, reason *why);

// Copies what the command names, if the tree lacks it and git does not track it: an input, a script
// or a benchmark's source. Gives their names. Folders are left alone unless `folders` is set.
text_list tree_add_named(const repository *repo, const char *tree, const char *command,
                         bool folders);

// Copies the dependencies that Cargo compiled in an earlier tree, which it need not compile again.
void tree_add_dependencies(const repository *repo, const char *tree, const char *earlier);
