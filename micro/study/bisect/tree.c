#include "study/bisect/tree.h"

#include <string.h>
#include <sys/stat.h>

#include "os/files.h"
#include "os/output_file.h"
#include "os/progress.h"
#include "process/shell.h"

// Unlike `git worktree`, this leaves no trace in the user's repository, whose objects it borrows.
// Unlike `git clone`, it reaches every commit of a shallow one. Tags are for `git describe`, and
// the remote is for submodules' relative addresses.
static const char BORROW[] =
    "objects=$(git rev-parse --path-format=absolute --git-path objects)\n"
    "format=$(git rev-parse --show-object-format)\n"
    "origin=$(git config remote.origin.url || :)\n"
    "(unset GIT_DIR GIT_WORK_TREE\n"
    " git -c init.defaultRefFormat=files init -q --template= --object-format=\"$format\" .\n"
    " [ -z \"$origin\" ] || git config remote.origin.url \"$origin\")\n"
    "printf '%s\\n' \"$objects\" >.git/objects/info/alternates\n"
    "[ ! -f \"$objects/../shallow\" ] || cp \"$objects/../shallow\" .git\n"
    "git for-each-ref --format='%(objectname) %(refname)' refs/tags >.git/packed-refs\n"
    "git rev-parse --verify \"${commit:-HEAD}^{commit}\" >.git/HEAD\n"
    // The user's git writes the files, since it has the filters and can fill in a partial clone.
    "export GIT_INDEX_FILE=\"$PWD/.git/index\"\n"
    "git -c core.sparseCheckout=false -c core.splitIndex=false read-tree --no-recurse-submodules "
    "${commit:+-u} --reset \"${commit:-HEAD}\"\n";

// As "PATH", then "HASH", then the git folder that the user has for it, or nothing.
static const char LIST_SUBMODULES[] =
    "[ -f .gitmodules ] || exit 0\n"
    "git config -f .gitmodules --name-only --get-regexp '^submodule\\..*\\.path$' |\n"
    "while read -r key; do\n"
    "  path=$(git config -f .gitmodules \"$key\") name=${key#submodule.}\n"
    "  hash=$(git rev-parse -q --verify \"${commit:+$commit}:$path\") || continue\n"
    "  kept=$(git rev-parse --path-format=absolute --git-path \"modules/${name%.path}\")\n"
    "  own=$(git rev-parse --resolve-git-dir \"$source/$path/.git\" ||\n"
    "        git rev-parse --resolve-git-dir \"$kept\" || :)\n"
    "  printf '%s\\0' \"$path\" \"$hash\" \"$own\"\n"
    "done";

static bool is_compiled(const char *path) {
    return file_starts_with(path, "\177ELF") || file_starts_with(path, "!<arch>\n");
}

// Such a folder has absolute paths in it, which would lead a build back to the user's files.
static bool is_in_build_folder(const char *top, const char *name) {
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
        if (*file_stamp(text_format("%s/%.*s/CMakeCache.txt", top, (int)(slash - name), name)) ||
            *file_stamp(text_format("%s/%.*s/CACHEDIR.TAG", top, (int)(slash - name), name)))
            return true;
    return false;
}

// What git does not track may have been generated, so it is made to look older than any source.
static status copy_files(const repository *repo, const char *tree, bool tracked, reason *why) {
    text_list names;
    if (repository_run(repo, &names, '\0',
                       tracked ? "git ls-files -z --deduplicate"
                               : "git ls-files -z --others --exclude-standard",
                       why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    g_autoptr(GString) wanted = g_string_new("");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *path = text_format("%s/%s", repo->top, name);
        struct stat facts;
        if (lstat(path, &facts) == 0 && !S_ISDIR(facts.st_mode) &&
            !g_str_has_prefix(path, repo->scratch) &&
            (tracked || !((S_ISREG(facts.st_mode) && is_compiled(path)) ||
                          is_in_build_folder(repo->top, name))))
            g_string_append_len(wanted, name, (gssize)strlen(name) + 1);
    }
    const char *list = text_format("%s/names", repo->scratch);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(list, wanted->str, (gssize)wanted->len, &error))
        return FAIL(why, STATUS_BAD_INPUT, "%s", error->message);
    return repository_run(repo, &names, '\0',
                          text_format("{ tar -cf - --null --no-recursion -T %s %s || kill $$; } | "
                                      "tar -xf - --no-same-owner -C %s %s",
                                      text_shell_word(list), tracked ? "" : "--mtime=@1",
                                      text_shell_word(tree), tracked ? "--touch" : ""),
                          why);
}

static status add_submodules(const repository *repo, const repository *into, const char *commit,
                             reason *why) {
    static text_list reported;
    text_list fields;
    status outcome = repository_run(into, &fields, '\0',
                                    text_format("commit=%s source=%s\n%s", commit ? commit : "",
                                                text_shell_word(repo->top), LIST_SUBMODULES),
                                    why);
    for (size_t i = 0; i + 2 < fields.count && outcome == STATUS_OK; i += 3) {
        const char *path = fields.items[i];
        repository inner = {text_format("%s/%s", repo->top, path), fields.items[i + 2], "",
                            repo->scratch};
        reason cause;
        if (!*inner.git_dir || (!commit && !*file_stamp(text_format("%s/.git", inner.top)))) {
            if (text_list_add_new(&reported, path))
                notify(text_format("the submodule %s is left empty, since you have not checked it "
                                   "out; `git submodule update --init` does that",
                                   path));
        } else if (tree_make(&inner, commit ? fields.items[i + 1] : NULL,
                             text_format("%s/%s", into->top, path), &cause) != STATUS_OK) {
            outcome = FAIL(why, STATUS_FAULT, "in the submodule %s, %s", path, cause.text);
        }
    }
    return outcome;
}

status tree_make(const repository *repo, const char *commit, const char *tree, reason *why) {
    repository into = {tree, repo->git_dir, "", repo->scratch};
    if (make_folders(tree, why) != STATUS_OK ||
        repository_run(&into, &(text_list){0}, '\n',
                       text_format("commit=%s\n%s", commit ? commit : "", BORROW),
                       why) != STATUS_OK ||
        (!commit && (copy_files(repo, tree, true, why) != STATUS_OK ||
                     copy_files(repo, tree, false, why) != STATUS_OK)))
        return STATUS_BAD_INPUT;
    return add_submodules(repo, &into, commit, why);
}

text_list tree_add_named(const repository *repo, const char *tree, const char *command,
                         bool folders) {
    text_list words = shell_words(command ? command : ""), added = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *name = words.items[i], *folder = text_format("%s/%s", tree, repo->within);
        g_autofree char *copy = g_canonicalize_filename(name, folder);
        struct stat facts;
        if (!g_str_has_prefix(copy, text_format("%s/", tree)) || lstat(copy, &facts) == 0 ||
            stat(name, &facts) != 0 ||
            !(S_ISREG(facts.st_mode) ? !is_compiled(name) : folders && S_ISDIR(facts.st_mode)) ||
            repository_tracks(repo, name))
            continue;
        const char *script = text_format("to=%s; mkdir -p \"${to%%/*}\"; cp -RH --reflink=auto -- "
                                         "%s \"$to\"; touch -d @1 \"$to\"",
                                         text_shell_word(copy),
                                         text_shell_word(text_format("%s%s", repo->within, name)));
        if (repository_run(repo, &(text_list){0}, '\n', script, NULL) == STATUS_OK)
            text_list_add(&added, name);
    }
    return added;
}

// The tree's own sources are newer than all of this, so Cargo compiles them afresh. No program is
// copied, lest it pass for one that this commit does not build.
static const char COPY_DEPENDENCIES[] =
    "for marks in target/*/.fingerprint target/*/*/.fingerprint; do\n"
    "  [ -d \"$marks\" ] || continue\n"
    "  profile=${marks%/*}\n"
    "  mkdir -p \"$to/$profile\"\n"
    "  cp -a --reflink=auto \"$marks\" \"$profile/build\" \"$profile/deps\" \"$to/$profile\" &&\n"
    "    find \"$to/$profile/deps\" -maxdepth 1 -type f ! -name '*.*' -delete ||\n"
    "    rm -rf \"$to/$profile\"\n"
    "done";

void tree_add_dependencies(const repository *repo, const char *tree, const char *earlier) {
    // A workspace's folder may be the current one or any above it.
    for (const char *end = repo->within; end; end = strchr(end + (*end != '\0'), '/')) {
        const char *folder = text_format("%.*s", (int)(end - repo->within), repo->within);
        if (*file_stamp(text_format("%s/%s/target/.rustc_info.json", earlier, folder)))
            repository_run(repo, &(text_list){0}, '\n',
                           text_format("cd %s; to=%s\n%s",
                                       text_shell_word(text_format("%s/%s", earlier, folder)),
                                       text_shell_word(text_format("%s/%s", tree, folder)),
                                       COPY_DEPENDENCIES),
                           NULL);
    }
}
