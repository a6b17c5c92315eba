// What the searches for a slowdown and for a fault share: answers that are kept, the choice of a
// commit to try, and findings.
#pragma once

#include "study/bisect/search.h"

typedef struct {
    const history *commits;
    json_t *section;
    size_t steps_taken;
    GHashTable *checks; // each commit's latest step
    bool seeks_fault;
} inquiry;

// Two places on a path, of which the first is the earlier.
typedef struct {
    text_list path;
    size_t first, last;
} stretch;

static inline stretch stretch_of(text_list path) {
    return (stretch){path, 0, path.count > 0 ? path.count - 1 : 0};
}

static inline const char *first_of(stretch range) {
    return range.path.items[range.first];
}

static inline const char *last_of(stretch range) {
    return range.path.items[range.last];
}

// After that, no commit builds and every race fails, so that a search soon ends.
bool inquiry_stopped(const inquiry *asked);

commit_state inquiry_check(inquiry *asked, const char *commit);
commit_state inquiry_check_anew(inquiry *asked, const char *commit);
// Of a commit that has been checked.
const char *inquiry_failure(const inquiry *asked, const char *commit);
// What is wrong is never timed.
bool inquiry_can_use(inquiry *asked, const char *commit);
// Gives the logarithms of the ratio, or false if there is none.
bool inquiry_race(inquiry *asked, interval *logs, const char *before, const char *after, int effort,
                  race_purpose purpose);

// A usable commit strictly within the range, as near its middle as can be, or 0 if none is found.
// `tried` has a flag for each place of the path, and keeps a commit from being given twice.
size_t inquiry_pivot(inquiry *asked, stretch range, bool *tried);

// What a merge brings in besides `parent`: each branch from where it forked, less any unusable
// commits at its ends. Gives false if that leaves something out.
bool inquiry_branches(inquiry *asked, stretch **branches, size_t *count, const char *parent,
                      const char *merge);

// Adds the range to one of the section's lists, which have the largest ratio first. `logs` may be
// NULL. `doubt` is NULL if the range's last commit is surely to blame.
json_t *inquiry_note(inquiry *asked, const char *list, stretch range, const interval *logs,
                     const char *doubt);

// Each gives the outcome. The ends of the path are usable.
const char *find_slowdowns(inquiry *asked, text_list path, double margin);
const char *find_fault(inquiry *asked, text_list path);
