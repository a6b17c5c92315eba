#include "report/html/charts.h"

#include <math.h>

#include "report/html/axis.h"
#include "report/memory/figures.h"

enum { BINS = 60, PATTERNS = 6, MIB = 1 << 20 };

static void open_row(FILE *out, const char *label) {
    fprintf(out, "<div class=row><div class=name>%s</div><div class=figures>", escaped(label));
}

static void open_plot(FILE *out, const axis *scale) {
    fputs("</div><svg class=plot aria-hidden=true>", out);
    for (size_t i = 0; i < scale->tick_count; i++) {
        double x = axis_place(scale, scale->ticks[i]);
        fprintf(out, "<line class=rule x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", x, x);
    }
}

static void put_ticks(FILE *out, const axis *scale, bool durations) {
    fputs("<div class=\"row ticks\"><svg class=plot aria-hidden=true>", out);
    for (size_t i = 0; i < scale->tick_count; i++) {
        double x = axis_place(scale, scale->ticks[i]);
        fprintf(out, "<text x=\"%.2f%%\" y=\"14\" text-anchor=\"%s\">%s</text>", x,
                x < 5    ? "start"
                : x > 95 ? "end"
                         : "middle",
                axis_label(scale->ticks[i], durations));
    }
    fputs("</svg></div>\n", out);
}

// `height` is a percentage of the row's.
static void put_span(FILE *out, const char *kind, const axis *scale, double low, double high,
                     int height) {
    double left = axis_place(scale, low);
    fprintf(out, "<rect class=%s x=\"%.2f%%\" width=\"%.2f%%\" y=\"%d%%\" height=\"%d%%\"/>", kind,
            left, axis_place(scale, high) - left, 50 - height / 2, height);
}

static void put_mark(FILE *out, const char *kind, const axis *scale, double value) {
    double x = axis_place(scale, value);
    fprintf(out, "<line class=%s x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", kind, x, x);
}

static void put_estimate(FILE *out, const axis *scale, interval figure) {
    put_span(out, "interval", scale, figure.low, figure.high, 20);
    fprintf(out, "<circle class=estimate cx=\"%.2f%%\" cy=\"50%%\" r=\"4.5\"/>",
            axis_place(scale, figure.value));
}

void chart_ratios(FILE *out, const ratio_row *rows, size_t count, double margin) {
    axis scale = {0};
    interval ratio;
    bool any = false;
    margin = margin > 0 && margin < 1 ? margin : 0;
    axis_cover(&scale, 1 - margin);
    axis_cover(&scale, 1 + margin);
    for (size_t i = 0; i < count; i++) {
        if (!get_interval(&ratio, rows[i].judged, "ratio"))
            continue;
        any = true;
        // One vague interval must not squeeze the rest.
        axis_cover(&scale, fmax(ratio.low, ratio.value / 2));
        axis_cover(&scale, fmin(ratio.high, ratio.value * 2));
    }
    axis_finish(&scale);
    fputs("<div class=\"chart ratios\">\n", out);
    for (const ratio_row *row = rows; row < rows + count; row++) {
        bool judged = get_interval(&ratio, row->judged, "ratio");
        const char *verdict_word = get_text(row->judged, "verdict");
        open_row(out, row->label);
        put_verdict(out, *verdict_word ? verdict_word : get_text(row->judged, "gate"));
        fprintf(out, " <span>%s</span> <span>%s</span>", escaped(row->detail),
                judged ? format_interval(ratio) : "");
        if (!any) {
            fputs("</div></div>\n", out);
            continue;
        }
        open_plot(out, &scale);
        put_span(out, "margin", &scale, 1 - margin, 1 + margin, 100);
        put_mark(out, "unity", &scale, 1);
        if (judged)
            put_estimate(out, &scale, ratio);
        fputs("</svg></div>\n", out);
    }
    if (any)
        put_ticks(out, &scale, false);
    fputs("</div>\n", out);
}

static void put_memory(FILE *out, const json_t *entry, const memory_measure *measure,
                       const axis *scale) {
    fprintf(out,
            "<h4>Memory: %s <small>in MiB, over fresh processes; a dashed line is what is "
            "live</small></h4><div class=\"chart memory\">\n",
            measure->name);
    FOR_EACH (variant, entry, "variants") {
        footprint range;
        if (!get_footprint(&range, variant, measure))
            continue;
        double live = get_number(variant, measure->live) / MIB, most = range.most / MIB;
        open_row(out, variant_label(entry, variant_place));
        put_verdict(out, get_text(variant, measure->verdict));
        fprintf(out, " <span>%s MiB</span> <span>%s</span>", format_number(most),
                format_factor(memory_ratio(entry, variant, measure)));
        open_plot(out, scale);
        if (live >= scale->low)
            put_mark(out, "unity", scale, live);
        put_estimate(out, scale, (interval){most, range.least / MIB, most});
        fputs("</svg></div>\n", out);
    }
    put_ticks(out, scale, false);
    fputs("</div>\n", out);
}

// The measures share a scale, so that what was given back can be seen.
void chart_memory(FILE *out, const json_t *entry) {
    if (!case_rested(entry))
        return;
    axis scale = {0};
    FOR_EACH (variant, entry, "variants") {
        FOR_EACH_MEASURE (measure) {
            axis_cover(&scale, get_number(variant, measure->least) / MIB);
            axis_cover(&scale, get_number(variant, measure->most) / MIB);
            axis_cover(&scale, get_number(variant, measure->live) / MIB);
        }
    }
    axis_finish(&scale);
    FOR_EACH_MEASURE (measure)
        put_memory(out, entry, measure, &scale);
    text_list notes = memory_notes(entry);
    put_sentences(out, &notes);
}

static void put_histogram(FILE *out, const axis *scale, const double *samples, size_t count) {
    double heights[BINS] = {0}, tallest = 0;
    for (size_t i = 0; i < count; i++)
        tallest = fmax(
            tallest, ++heights[(size_t)fmin(axis_place(scale, samples[i]) / 100 * BINS, BINS - 1)]);
    for (size_t bin = 0; bin < BINS; bin++) {
        double height = fmax(90 * heights[bin] / tallest, 8);
        if (heights[bin] > 0)
            fprintf(
                out,
                "<rect class=bin x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.0f%%\" height=\"%.0f%%\"/>",
                100.0 * (double)bin / BINS, 90.0 / BINS, 100 - height, height);
    }
}

void chart_distributions(FILE *out, const json_t *entry) {
    axis scale = {0};
    FOR_EACH (variant, entry, "variants") {
        FOR_EACH (sample, variant, "samples")
            axis_cover(&scale, json_number_value(sample));
    }
    if (scale.low == 0)
        return;
    axis_finish(&scale);
    fputs("<h4>Samples <small>one a generation; the line is their median</small></h4><div "
          "class=\"chart samples\">\n",
          out);
    FOR_EACH (variant, entry, "variants") {
        size_t count = json_array_size(json_object_get(variant, "samples"));
        if (count == 0)
            continue;
        double *samples = get_samples(variant), median = stats_median(samples, count);
        open_row(out, variant_label(entry, variant_place));
        fprintf(out, "<span>%zu samples, from %s to %s</span>", count, format_duration(samples[0]),
                format_duration(samples[count - 1]));
        open_plot(out, &scale);
        put_histogram(out, &scale, samples, count);
        put_mark(out, "median", &scale, median);
        fputs("</svg></div>\n", out);
    }
    put_ticks(out, &scale, true);
    fputs("</div>\n", out);
}

// A phase that it lacks takes no time.
static double phase_time(const json_t *variant, const char *name) {
    return fmax(get_number(json_object_get(variant, "phases"), name), 0);
}

static double phases_total(const json_t *variant, const text_list *names) {
    double total = 0;
    for (size_t i = 0; i < names->count; i++)
        total += phase_time(variant, names->items[i]);
    return total;
}

void chart_phases(FILE *out, const json_t *entry) {
    static const double ROOM_FOR_A_NUMBER = 7;
    text_list names = {0};
    add_figure_names(&names, entry, "phases");
    double longest = 0;
    FOR_EACH (variant, entry, "variants")
        longest = fmax(longest, phases_total(variant, &names));
    if (longest == 0)
        return;
    fputs("<h4>Phases <small>mean times; they may overlap, or leave some out</small></h4><p "
          "class=legend>",
          out);
    for (size_t i = 0; i < names.count; i++)
        fprintf(out, "<span><i class=\"part p%zu\"><b>%zu</b></i> %s</span> ", i % PATTERNS, i + 1,
                escaped(names.items[i]));
    fputs("</p><div class=\"chart phases\">\n", out);
    FOR_EACH (variant, entry, "variants") {
        if (!json_object_get(variant, "phases"))
            continue;
        open_row(out, variant_label(entry, variant_place));
        fprintf(out, "<span>%s in all</span></div><div class=\"plot stack\">",
                format_duration(phases_total(variant, &names)));
        for (size_t i = 0; i < names.count; i++) {
            double time = phase_time(variant, names.items[i]), width = 100 * time / longest;
            if (time > 0)
                fprintf(out,
                        "<i class=\"part p%zu\" style=\"width:%.2f%%\" title=\"%s: %s\">%s</i>",
                        i % PATTERNS, width, escaped(names.items[i]), format_duration(time),
                        width >= ROOM_FOR_A_NUMBER ? text_format("<b>%zu</b>", i + 1) : "");
        }
        fputs("</div></div>\n", out);
    }
    fputs("</div>\n", out);
}
