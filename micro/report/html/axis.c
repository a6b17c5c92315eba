#include "report/html/axis.h"

#include <math.h>

#include "os/text.h"
#include "result/read.h"

// Beyond this span ticks go by factors, and within it by even steps.
static const double WIDE = 5;

void axis_cover(axis *scale, double value) {
    if (!is_sane_figure(value))
        return;
    scale->low = scale->low > 0 ? fmin(scale->low, value) : value;
    scale->high = fmax(scale->high, value);
}

// The series 1, 2, 5, 10, 20 and so on, in both directions.
static double round_number(int place) {
    int decade = (int)floor(place / 3.0);
    return (const double[]){1, 2, 5}[place - 3 * decade] * pow(10, decade);
}

// False if there are too many.
static bool add_tick(axis *scale, double value) {
    if (value < scale->low || value > scale->high)
        return true;
    if (scale->tick_count == TICKS_MAX)
        return false;
    scale->ticks[scale->tick_count++] = value;
    return true;
}

static bool tick_by_steps(axis *scale, double step) {
    bool fits = true;
    for (long count = lround(scale->low / step); fits && (double)count * step <= scale->high;
         count++)
        fits = add_tick(scale, (double)count * step);
    return fits;
}

// A stride of 1 is the whole series, and one of 3 is every power of ten.
static bool tick_by_factors(axis *scale, int stride) {
    bool fits = true;
    for (int place = stride * (int)floor(3 * log10(scale->low) / stride);
         fits && round_number(place) <= scale->high; place += stride)
        fits = add_tick(scale, round_number(place));
    return fits;
}

void axis_finish(axis *scale) {
    if (scale->low == 0)
        scale->low = scale->high = 1;
    double room = fmax(pow(scale->high / scale->low, 0.06), 1.002);
    scale->low /= room;
    scale->high *= room;
    int finest = 3 * (int)floor(log10(scale->high - scale->low) - 1);
    for (int coarser = 0;; coarser++) {
        scale->tick_count = 0;
        if (scale->high / scale->low > WIDE ? tick_by_factors(scale, coarser ? 3 * coarser : 1)
                                            : tick_by_steps(scale, round_number(finest + coarser)))
            return;
    }
}

double axis_place(const axis *scale, double value) {
    return fmin(fmax(100 * log(value / scale->low) / log(scale->high / scale->low), 0), 100);
}

const char *axis_label(double tick, bool duration) {
    static const char *const units[] = {" ns", " us", " ms", " s"};
    size_t unit = 0;
    for (; duration && tick >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        tick /= 1000;
    return text_format("%.6g%s", tick, duration ? units[unit] : "");
}
