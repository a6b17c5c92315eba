#include "probe/profile/lines.h"

#include "base/testing.h"
#include "result/profile.h"

// A function that begins at `first`, with a time for each of its lines.
static json_t *listing_of(int first, const char *times) {
    json_t *tally = tally_new();
    text_list each = text_split(times, ' ');
    for (int i = 0; i < (int)each.count; i++)
        if (*each.items[i] != '-')
            tally_add(tally, lines_key("/src/a.c", first + i, first), strtod(each.items[i], NULL));
    return tally;
}

static json_t *only_change(json_t *ours, json_t *theirs) {
    json_t *lines = json_own(lines_changed(ours, theirs, tally_sum(ours) - tally_sum(theirs)));
    cr_assert_eq(json_array_size(lines), 1);
    return json_array_get(lines, 0);
}

Test(lines, a_cool_line_that_grew_comes_before_the_hot_ones) {
    json_t *line = only_change(listing_of(14, "- 900 35 500"), listing_of(10, "- 900 5 500"));
    cr_assert_str_eq(get_text(line, "line"), "a.c:16");
    cr_assert_str_eq(get_text(line, "baseline_line"), "a.c:12");
}

Test(lines, are_followed_past_an_edit_within_the_function) {
    json_t *with = listing_of(10, "- 300 50 30 - 900 20 500"),
           *without = listing_of(10, "- 301 49 899 21 500");
    json_t *added = only_change(with, without), *removed = only_change(without, with);
    cr_assert(has_text(added, "line", "a.c:13") && !json_object_get(added, "baseline_line"));
    cr_assert(has_text(removed, "baseline_line", "a.c:13") && !json_object_get(removed, "line"));
}

Test(lines, of_a_new_function_are_its_hottest) {
    cr_assert_str_eq(get_text(only_change(listing_of(1, "1 99"), NULL), "line"), "a.c:2");
}
