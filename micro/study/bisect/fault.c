// The search for the commit that made a program wrong.
#include <string.h>

#include "study/bisect/inquiry.h"

// A fault that strikes at random gets through so many turns about once in a million, at the most.
enum { TURNS_TO_CONFIRM = 10 };

static stretch narrow(inquiry *asked, stretch range) {
    bool *tried = arena_alloc(range.path.count, sizeof *tried);
    for (size_t pivot; (pivot = inquiry_pivot(asked, range, tried));) {
        bool is_right = inquiry_check(asked, range.path.items[pivot]) == COMMIT_RIGHT;
        *(is_right ? &range.first : &range.last) = pivot;
    }
    return range;
}

// The first commit may fail in another way than the last, and then its fault may since have been
// mended. Gives a place between them that is right, or 0.
static size_t find_repair(inquiry *asked, stretch after) {
    const char *sought = inquiry_failure(asked, last_of(after));
    for (size_t offset = 0; after.first + offset < after.last; offset += 1 + offset / 2) {
        const char *commit = after.path.items[after.first + offset];
        commit_state found = inquiry_check(asked, commit);
        if (found == COMMIT_RIGHT)
            return after.first + offset;
        if (found == COMMIT_WRONG && strcmp(inquiry_failure(asked, commit), sought) == 0)
            break;
    }
    return 0;
}

static bool repeats(inquiry *asked, stretch step) {
    for (int turn = 0; turn < TURNS_TO_CONFIRM; turn++)
        if (inquiry_check_anew(asked, first_of(step)) != COMMIT_RIGHT ||
            inquiry_check_anew(asked, last_of(step)) != COMMIT_WRONG)
            return false;
    return true;
}

// The range's first commit is right, and its last is wrong.
static void explain(inquiry *asked, stretch range) {
    stretch step = narrow(asked, range);
    while ((range.first = find_repair(asked, (stretch){range.path, step.last, range.last})))
        step = narrow(asked, range);
    const char *failure = inquiry_failure(asked, last_of(step));
    const char *doubt = step.last - step.first > 1 ? "skipped" : NULL;
    stretch *branches;
    size_t count = 0;
    if (!doubt && !inquiry_branches(asked, &branches, &count, first_of(step), last_of(step)))
        doubt = "branch";
    for (size_t i = 0; i < count; i++) {
        if (inquiry_check(asked, last_of(branches[i])) == COMMIT_RIGHT)
            continue;
        if (inquiry_check(asked, first_of(branches[i])) == COMMIT_RIGHT) {
            explain(asked, branches[i]);
            return;
        }
        doubt = "branch";
    }
    doubt = repeats(asked, step) ? doubt : "flaky";
    set_text(inquiry_note(asked, "findings", step, NULL, doubt), "failure", failure);
}

const char *find_fault(inquiry *asked, text_list path) {
    explain(asked, stretch_of(path));
    return "wrong";
}
