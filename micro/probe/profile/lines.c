#include "probe/profile/lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "result/profile.h"

enum { LINES_KEPT = 3, LINES_WEIGHED = 200, SHIFT_MAX = 100 };
// Of the function's change.
static const double LINE_SHARE_MIN = 0.1;
// A shift must leave no more than this of the time that is unmatched without one.
static const double SHIFT_LEAVES_MAX = 0.9;

const char *lines_key(const char *file, int line, int first_line) {
    return text_printable(text_format("%d %s:%d", line - first_line, basename(file), line));
}

typedef struct {
    long offset; // from the function's first line
    const char *name;
    double ns;
    bool is_matched;
} source_line;

typedef struct {
    source_line items[LINES_WEIGHED];
    size_t count;
} listing;

static int by_offset(const void *left, const void *right) {
    const source_line *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void read_listing(listing *list, json_t *tally) {
    text_list keys = tally_ranked(tally);
    list->count = MIN(keys.count, LINES_WEIGHED);
    for (size_t i = 0; i < list->count; i++)
        list->items[i] =
            (source_line){strtol(keys.items[i], NULL, 10), strchr(keys.items[i], ' ') + 1,
                          tally_get(tally, keys.items[i])};
    qsort(list->items, list->count, sizeof *list->items, by_offset);
}

// One run of lines was added or removed, so that the baseline's lines from `place` on moved.
typedef struct {
    size_t place;
    long shift;
} edit;

// Where the baseline's line is now, or NULL.
static source_line *counterpart(listing *ours, const listing *theirs, size_t line, edit made) {
    source_line moved = {theirs->items[line].offset + (line >= made.place ? made.shift : 0)};
    bool was_removed =
        line < made.place && moved.offset >= theirs->items[made.place].offset + made.shift;
    return was_removed ? NULL : bsearch(&moved, ours->items, ours->count, sizeof moved, by_offset);
}

static double matched_ns(listing *ours, const listing *theirs, edit made) {
    double ns = 0;
    for (size_t i = 0; i < theirs->count; i++) {
        const source_line *now = counterpart(ours, theirs, i, made);
        ns += now ? fmin(now->ns, theirs->items[i].ns) : 0;
    }
    return ns;
}

// The old source is seldom at hand, so this is the edit after which the times agree best.
static edit likeliest_edit(listing *ours, const listing *theirs, double all_ns) {
    edit best = {0};
    double least_ns = SHIFT_LEAVES_MAX * (all_ns - matched_ns(ours, theirs, best));
    for (edit tried = {0}; tried.place < theirs->count; tried.place++) {
        for (tried.shift = -SHIFT_MAX; tried.shift <= SHIFT_MAX; tried.shift++) {
            if (!counterpart(ours, theirs, tried.place, tried))
                continue;
            double left_ns = all_ns - matched_ns(ours, theirs, tried);
            best = left_ns < least_ns ? tried : best;
            least_ns = fmin(left_ns, least_ns);
        }
    }
    return best;
}

typedef struct {
    source_line ours, theirs; // one may have no name
    double share;             // of the function's change
} line_pair;

static int by_share(const void *left, const void *right) {
    const line_pair *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

json_t *lines_changed(json_t *our_tally, json_t *their_tally, double change_ns) {
    listing ours, theirs;
    read_listing(&ours, our_tally);
    read_listing(&theirs, their_tally);
    edit made = likeliest_edit(&ours, &theirs, fmin(tally_sum(our_tally), tally_sum(their_tally)));
    line_pair pairs[2 * LINES_WEIGHED];
    size_t count = 0;
    for (size_t i = 0; i < theirs.count; i++) {
        source_line *now = counterpart(&ours, &theirs, i, made);
        pairs[count++] = (line_pair){now ? *now : (source_line){0}, theirs.items[i]};
        if (now)
            now->is_matched = true;
    }
    for (size_t i = 0; i < ours.count; i++)
        if (!ours.items[i].is_matched)
            pairs[count++] = (line_pair){ours.items[i]};
    for (size_t i = 0; i < count; i++)
        pairs[i].share = (pairs[i].ours.ns - pairs[i].theirs.ns) / change_ns;
    qsort(pairs, count, sizeof *pairs, by_share);
    json_t *list = json_array();
    for (size_t i = 0; i < count && i < LINES_KEPT && pairs[i].share >= LINE_SHARE_MIN; i++)
        json_array_append_new(list, json_pack("{ss* ss* sf sf}", "line", pairs[i].ours.name,
                                              "baseline_line", pairs[i].theirs.name, "ns",
                                              pairs[i].ours.ns, "baseline_ns", pairs[i].theirs.ns));
    return list;
}
