// Curves over a parameter, from the cases that differ in nothing else, not even their node.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/html/axis.h"
#include "report/html/charts.h"
#include "result/memory.h"

enum { SERIES_STYLES = 6, X_LABELS_MAX = 6 };

typedef struct {
    const json_t *entry, *value;
    double x; // from 0 to 100
} sweep_point;

typedef enum { TIME, THROUGHPUT, INSTRUCTIONS, PEAK, RESIDENT } quantity;

typedef struct {
    const char *param;
    quantity shown;
    sweep_point *points;
    size_t count;
    text_list series; // the variants' labels
    double units;     // that count as one, in a throughput
} sweep;

static const char *family_of(const json_t *entry, const char *param) {
    return text_format("%s %s%s", get_text(entry, "name"), case_params(entry, param),
                       on_node(entry));
}

static double figure_of(const sweep *curve, const json_t *variant) {
    switch (curve->shown) {
    case TIME:
        return get_number(variant, "ns_per_unit");
    case THROUGHPUT:
        return 1e9 / get_number(variant, "ns_per_unit") / curve->units;
    case INSTRUCTIONS:
        return get_number(json_object_get(variant, "counts"), "instructions");
    default:
        return has_rested(variant)
                   ? get_number(variant, curve->shown == PEAK ? "peak_bytes" : "resident_bytes") /
                         (1 << 20)
                   : NAN;
    }
}

static const char *caption_of(const sweep *curve) {
    const char *unit = get_text(curve->points[0].entry, "unit");
    switch (curve->shown) {
    case TIME:
        return text_format("time per %s", unit);
    case THROUGHPUT:
        return text_format("throughput, in %s%ss a second", curve->units > 1 ? "million " : "",
                           unit);
    case INSTRUCTIONS:
        return text_format("instructions per %s", unit);
    default:
        return curve->shown == PEAK ? "peak MiB" : "resident MiB";
    }
}

static double figure_at(const sweep *curve, size_t point, size_t series) {
    return figure_of(curve,
                     variant_labelled(curve->points[point].entry, curve->series.items[series]));
}

static int by_value(const void *left, const void *right) {
    double a = json_number_value(((const sweep_point *)left)->value),
           b = json_number_value(((const sweep_point *)right)->value);
    return (a > b) - (a < b);
}

static bool can_be_scaled(const json_t *value) {
    double size = fabs(json_number_value(value));
    return json_is_number(value) && (size == 0 || is_sane_figure(size));
}

// Numbers lie to scale, and on a logarithmic one if they span a wide range. Words are evenly
// spaced.
static void place_points(sweep *curve) {
    static const double WIDE = 8, INSET = 6;
    bool numeric = true;
    for (size_t i = 0; i < curve->count; i++)
        numeric &= can_be_scaled(curve->points[i].value);
    if (numeric)
        qsort(curve->points, curve->count, sizeof *curve->points, by_value);
    double first = json_number_value(curve->points[0].value),
           last = json_number_value(curve->points[curve->count - 1].value);
    for (size_t i = 0; i < curve->count; i++) {
        double value = json_number_value(curve->points[i].value);
        double share = !numeric || last == first          ? (double)i / (double)(curve->count - 1)
                       : first > 0 && last / first > WIDE ? log(value / first) / log(last / first)
                                                          : (value - first) / (last - first);
        curve->points[i].x = INSET + (100 - 2 * INSET) * share;
    }
}

static sweep gather(const json_t *entries, const char *param, quantity shown) {
    static const double MILLION_A_SECOND_NS = 1e3;
    sweep curve = {param, shown, arena_alloc(json_array_size(entries), sizeof *curve.points),
                   .units = 1};
    text_list values = {0};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i),
                     *value = json_object_get(json_object_get(entry, "params"), param);
        if (!text_list_add_new(&values, scalar_text(value)))
            continue;
        curve.points[curve.count++] = (sweep_point){entry, value};
        FOR_EACH (variant, entry, "variants") {
            if (get_number(variant, "ns_per_unit") <= MILLION_A_SECOND_NS)
                curve.units = 1e6;
        }
    }
    for (size_t i = 0; i < curve.count; i++) {
        FOR_EACH (variant, curve.points[i].entry, "variants") {
            if (figure_of(&curve, variant) > 0)
                text_list_add_new(&curve.series,
                                  variant_label(curve.points[i].entry, variant_place));
        }
    }
    return curve;
}

static void put_marker(FILE *out, size_t series, double x, double y) {
    static const char *const shapes[] = {"M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
                                         "M-4-4h8v8h-8z",
                                         "M0-5.5l5.5 9.5h-11z",
                                         "M0-6l6 6-6 6-6-6z",
                                         "M0 5.5l5.5-9.5h-11z",
                                         "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
                                         "M-5-5l10 10v-10l-10 10z"};
    fprintf(out, "<svg x=\"%.2f%%\" y=\"%.2f%%\"><path d=\"%s\"/></svg>", x, y,
            shapes[series % COUNT_OF(shapes)]);
}

static void put_series(FILE *out, const sweep *curve, const axis *scale, size_t series) {
    fprintf(out, "<g class=\"series s%zu\">", series % SERIES_STYLES);
    for (size_t i = 0; i < curve->count; i++) {
        if (!(figure_at(curve, i, series) > 0))
            continue;
        double y = 100 - axis_place(scale, figure_at(curve, i, series));
        if (i > 0 && figure_at(curve, i - 1, series) > 0)
            fprintf(out, "<line x1=\"%.2f%%\" y1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"%.2f%%\"/>",
                    curve->points[i - 1].x,
                    100 - axis_place(scale, figure_at(curve, i - 1, series)), curve->points[i].x,
                    y);
        put_marker(out, series, curve->points[i].x, y);
    }
    fputs("</g>\n", out);
}

static void put_frame(FILE *out, const sweep *curve, const axis *scale) {
    for (size_t i = 0; i < scale->tick_count; i++) {
        double y = 100 - axis_place(scale, scale->ticks[i]);
        fprintf(out,
                "<line class=rule x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/><text x=\"-6\" "
                "y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">%s</text>",
                y, y, y, axis_label(scale->ticks[i], curve->shown == TIME));
    }
    double labelled = -INFINITY;
    for (const sweep_point *point = curve->points; point < curve->points + curve->count; point++) {
        if (point->x - labelled < 100.0 / X_LABELS_MAX)
            continue;
        labelled = point->x;
        fprintf(out, "<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\" text-anchor=\"middle\">%s</text>",
                point->x, escaped(text_format("%.12s", scalar_text(point->value))));
    }
}

static void put_figures(FILE *out, const sweep *curve) {
    grid table = {"l"};
    grid_add(&table, "%s", curve->param);
    for (size_t series = 0; series < curve->series.count; series++) {
        table.alignment = text_format("%sr", table.alignment);
        grid_add(&table, "%s", curve->series.items[series]);
    }
    for (size_t i = 0; i < curve->count; i++) {
        grid_add(&table, "%s", scalar_text(curve->points[i].value));
        for (size_t series = 0; series < curve->series.count; series++) {
            double figure = figure_at(curve, i, series);
            grid_add(&table, "%s",
                     !(figure > 0)          ? ""
                     : curve->shown == TIME ? format_duration(figure)
                                            : format_number(figure));
        }
    }
    fputs("<details><summary>The figures</summary>", out);
    put_table(out, &table);
    fputs("</details>", out);
}

// A curve that flattens for lack of CPUs says nothing of the variants.
static void put_crowding(FILE *out, const sweep *curve) {
    for (const sweep_point *point = curve->points; point < curve->points + curve->count; point++) {
        double cores = get_number(point->entry, "cores");
        if (curve->shown == THROUGHPUT && json_number_value(point->value) > cores) {
            fprintf(out, "<p class=label>From %s on, the threads take turns on %.0f CPU%s.</p>",
                    escaped(scalar_text(point->value)), cores, cores == 1 ? "" : "s");
            return;
        }
    }
}

static void put_sweep(FILE *out, sweep *curve, const char *family) {
    place_points(curve);
    axis scale = {0};
    fprintf(out, "<section class=sweep><h3>%s <small>%s, by %s</small></h3><p class=legend>",
            escaped(family), escaped(caption_of(curve)), escaped(curve->param));
    for (size_t series = 0; series < curve->series.count; series++) {
        for (size_t i = 0; i < curve->count; i++)
            axis_cover(&scale, figure_at(curve, i, series));
        fprintf(out,
                "<span><svg class=\"key series s%zu\" aria-hidden=true><line x2=\"100%%\" "
                "y1=\"50%%\" y2=\"50%%\"/>",
                series % SERIES_STYLES);
        put_marker(out, series, 50, 50);
        fprintf(out, "</svg> %s</span> ", escaped(curve->series.items[series]));
    }
    axis_finish(&scale);
    fputs("</p><div class=curve><svg aria-hidden=true>", out);
    put_frame(out, curve, &scale);
    for (size_t series = 0; series < curve->series.count; series++)
        put_series(out, curve, &scale, series);
    fputs("</svg></div>\n", out);
    put_crowding(out, curve);
    put_figures(out, curve);
    fputs("</section>\n", out);
}

// Gives whether there was a curve to draw. The first gets the heading.
static bool try_sweep(FILE *out, sweep curve, const char *family, const char **heading) {
    if (curve.count < 2 || curve.series.count == 0)
        return false;
    fputs(*heading, out);
    *heading = "";
    put_sweep(out, &curve, family);
    return true;
}

void chart_sweeps(FILE *out, const json_t *results) {
    json_t *families = json_own(json_object()), *by_param, *value;
    const char *heading = "<h2>Sweeps</h2>\n", *family, *param;
    FOR_EACH (entry, results, "cases") {
        json_object_foreach (json_object_get(entry, "params"), param, value)
            json_array_append(
                json_member(json_member(families, family_of(entry, param), json_object), param,
                            json_array),
                entry);
    }
    json_object_foreach (families, family, by_param) {
        json_object_foreach (by_param, param, value) {
            size_t mark = arena_mark();
            bool scales = strcmp(param, "threads") == 0 || strcmp(param, "cores") == 0;
            if (!try_sweep(out, gather(value, param, scales ? THROUGHPUT : TIME), family, &heading))
                try_sweep(out, gather(value, param, INSTRUCTIONS), family, &heading);
            try_sweep(out, gather(value, param, PEAK), family, &heading);
            try_sweep(out, gather(value, param, RESIDENT), family, &heading);
            arena_release(mark);
        }
    }
}
