#include "os/progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "os/text.h"

static const double REDRAW_SECONDS = 0.5;

static struct {
    bool live, drawn;
    size_t trials, started;
    double seconds_each, first_start, trial_start, trial_end, last_draw;
    const char *title, *step;
} progress;

static double now_seconds(void) {
    return (double)clock_wall_ns() / 1e9;
}

bool is_live_terminal(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

int terminal_columns(FILE *stream) {
    enum { COLUMNS_MIN = 20, COLUMNS_MAX = 10000 };
    const char *chosen = getenv("COLUMNS");
    struct winsize window;
    long columns = chosen ? strtol(chosen, NULL, 10) : 0;
    if (columns <= 0 && ioctl(fileno(stream), TIOCGWINSZ, &window) == 0)
        columns = window.ws_col;
    return columns <= 0 || columns > COLUMNS_MAX ? 0
           : columns < COLUMNS_MIN               ? COLUMNS_MIN
                                                 : (int)columns;
}

void progress_draw(const char *line) {
    if (!is_live_terminal(stderr))
        return;
    // A line that wraps could not be redrawn.
    int width = terminal_columns(stderr) ? terminal_columns(stderr) : 80;
    fprintf(stderr, "\r%.*s\033[K", width - 1, line);
    progress.drawn = true;
}

void progress_clear(void) {
    if (progress.drawn)
        fputs("\r\033[K", stderr);
    progress.drawn = false;
}

static void redraw(void) {
    double now = now_seconds(), each = progress.seconds_each;
    if (progress.started > 1)
        each = fmax(each,
                    (progress.trial_start - progress.first_start) / (double)(progress.started - 1));
    double left =
        fmax(progress.trial_end - now, 0) + each * (double)(progress.trials - progress.started);
    char line[512], estimate[48] = "";
    if (left > 0)
        snprintf(estimate, sizeof estimate, ", about %.0f s left", ceil(left));
    snprintf(line, sizeof line, "[%zu/%zu%s] %s: %s", progress.started, progress.trials, estimate,
             progress.title, progress.step);
    progress_draw(line);
    progress.last_draw = now;
}

void progress_plan(size_t trials, double seconds_each) {
    progress.live = is_live_terminal(stderr);
    progress.trials = trials;
    progress.seconds_each = seconds_each;
    progress.first_start = now_seconds();
}

void progress_next(const char *title) {
    progress.started++;
    progress.trials += progress.started > progress.trials;
    progress.title = title = text_printable(title);
    progress.step = "starting";
    progress.trial_start = now_seconds();
    progress_expect(progress.seconds_each);
    if (!progress.live)
        fprintf(stderr, "[%zu/%zu] %s\n", progress.started, progress.trials, title);
}

void progress_step(const char *format, ...) {
    char step[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof step, format, arguments);
    va_end(arguments);
    progress.step = text_printable(step);
    if (progress.live)
        redraw();
}

void progress_expect(double seconds) {
    progress.trial_end = now_seconds() + seconds;
}

void progress_tick(void) {
    if (progress.live && now_seconds() - progress.last_draw >= REDRAW_SECONDS)
        redraw();
}

void notify(const char *message) {
    progress_clear();
    fprintf(stderr, "assay: %s\n", text_printable(message));
}
