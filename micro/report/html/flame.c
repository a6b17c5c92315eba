// A variant's profile: its table, and a flame graph of its stacks against the baseline's.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/html/charts.h"
#include "report/profile.h"
#include "result/profile.h"

enum { DEPTH_MAX = 100, ROW_PIXELS = 19 };
// Of the graph's width, and of a frame's.
static const double WIDTH_MIN = 0.004, LABELLED_WIDTH_MIN = 0.025;
static const double MARKED_CHANGE_MIN = 0.1, TINTED_CHANGE_MIN = 0.005;

// A frame is as wide as its stacks in whichever variant they take longer, so that code which only
// one of them runs is there too.
typedef struct frame {
    const char *name;
    double ns[2], width_ns; // the first in the baseline and in the variant
    double change_ns;       // in functions whose change is confirmed; the rest is scatter
    GTree *callees;         // by name
} frame;

static int by_name(const void *a, const void *b) {
    return strcmp(a, b);
}

static frame *frame_new(const char *name) {
    frame *made = arena_alloc(1, sizeof *made);
    made->name = name;
    made->callees = arena_own(g_tree_new(by_name), (GDestroyNotify)g_tree_unref);
    return made;
}

static frame *callee_of(frame *caller, const char *name) {
    if (!g_tree_lookup(caller->callees, name))
        g_tree_insert(caller->callees, (char *)name, frame_new(name));
    return g_tree_lookup(caller->callees, name);
}

// A function that calls itself is drawn once.
static void add_stack(frame *at, const char *stack, const double ns[2], bool confirmed) {
    text_list names = text_split(stack, ';');
    for (size_t i = 0, depth = 0; i < names.count && depth < DEPTH_MAX; i++) {
        if (i > 0 && strcmp(names.items[i], names.items[i - 1]) == 0)
            continue;
        at = callee_of(at, names.items[i]);
        at->ns[0] += ns[0];
        at->ns[1] += ns[1];
        at->width_ns += fmax(ns[0], ns[1]);
        at->change_ns += confirmed ? ns[1] - ns[0] : 0;
        depth++;
    }
}

static bool is_confirmed(const json_t *variant, const char *function) {
    FOR_EACH (row, variant, "profile") {
        if (has_text(row, "function", function))
            return get_flag(row, "confirmed");
    }
    return false;
}

// `baseline` may be NULL.
static frame *merge_stacks(const json_t *variant, const json_t *baseline) {
    json_t *sides[] = {json_object_get(baseline, "stacks"), json_object_get(variant, "stacks")},
           *all = tally_new(), *stacks, *ignored;
    const char *function, *stack;
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        json_object_foreach (sides[i], function, stacks)
            tally_merge(tally_within(all, function), stacks, 1);
    frame *root = frame_new("");
    json_object_foreach (all, function, stacks) {
        json_object_foreach (stacks, stack, ignored) {
            const double ns[] = {tally_get(json_object_get(sides[0], function), stack),
                                 tally_get(json_object_get(sides[1], function), stack)};
            add_stack(root, stack, ns, is_confirmed(variant, function));
            root->width_ns += fmax(ns[0], ns[1]);
        }
    }
    return root;
}

typedef struct {
    GString *markup;
    double whole_ns;
    bool compares;
    int rows;
} drawing;

static void draw_frame(drawing *graph, const frame *one, double left_ns, int depth) {
    double change = one->change_ns / one->width_ns;
    const char *tint =
        fabs(change) < TINTED_CHANGE_MIN
            ? ""
            : text_format(";--tint:rgb(%s/%.2f)", change > 0 ? "255 128 0" : "30 144 255",
                          0.6 * sqrt(fabs(change)));
    g_string_append_printf(
        graph->markup,
        "<i style=\"left:%.2f%%;width:%.2f%%;top:%dpx%s\" title=\"%s: %s%s\">%s%s</i>\n",
        100 * left_ns / graph->whole_ns, 100 * one->width_ns / graph->whole_ns, depth * ROW_PIXELS,
        tint, escaped(one->name),
        graph->compares ? text_format("%s → ", profile_time_text(one->ns[0])) : "",
        profile_time_text(one->ns[1]),
        fabs(change) < MARKED_CHANGE_MIN ? ""
        : change > 0                     ? "▲"
                                         : "▼",
        one->width_ns < LABELLED_WIDTH_MIN * graph->whole_ns ? "" : escaped(one->name));
    graph->rows = MAX(graph->rows, depth + 1);
}

static void draw_callees(drawing *graph, const frame *caller, double left_ns, int depth) {
    for (GTreeNode *at = g_tree_node_first(caller->callees); at; at = g_tree_node_next(at)) {
        const frame *one = g_tree_node_value(at);
        if (one->width_ns >= WIDTH_MIN * graph->whole_ns) {
            draw_frame(graph, one, left_ns, depth);
            draw_callees(graph, one, left_ns, depth + 1);
        }
        left_ns += one->width_ns;
    }
}

static void put_flame_graph(FILE *out, const json_t *variant, const json_t *baseline) {
    const frame *root = merge_stacks(variant, baseline);
    if (!(root->width_ns > 0))
        return;
    g_autoptr(GString) markup = g_string_new("");
    drawing graph = {markup, root->width_ns, baseline != NULL};
    draw_callees(&graph, root, 0, 0);
    fprintf(out,
            "<p class=label>Callers are above their callees, and width is time%s. Point at a frame "
            "for its figures.</p><div class=flame style=\"height:%dpx\">\n%s</div>\n",
            baseline
                ? " in whichever variant takes longer there. ▲ Orange takes longer than in the "
                  "baseline, ▼ blue takes less, and grey is within the noise"
                : "",
            graph.rows * ROW_PIXELS, markup->str);
}

void chart_profiles(FILE *out, const json_t *entry) {
    const json_t *baseline = case_baseline(entry);
    if (*get_text(baseline, "profile_refused"))
        fprintf(out, "<p>There is no profile, because %s.</p>\n",
                escaped(get_text(baseline, "profile_refused")));
    FOR_EACH (variant, entry, "variants") {
        breakdown shown = profile_breakdown(entry, variant);
        if (!shown.title)
            continue;
        fprintf(out, "<h4>Profile <small>%s</small></h4>", escaped_sentence(shown.title));
        put_table(out, &shown.table);
        put_sentences(out, &shown.notes);
        if (!has_text(variant, "profile_source", "phases"))
            put_flame_graph(out, variant, variant == baseline ? NULL : baseline);
    }
}
