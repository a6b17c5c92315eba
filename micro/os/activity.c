#include "os/activity.h"

#include <pthread.h>

#include "os/progress.h"
#include "os/text.h"

static const gint64 TICK = G_TIME_SPAN_SECOND / 4, QUIET = 2 * G_TIME_SPAN_SECOND,
                    LOGGED_EVERY = 30 * G_TIME_SPAN_SECOND;

static struct {
    GMutex lock;
    GCond ended;
    pthread_t ticker;
    bool running;
    const char *title;
    size_t done, total;
    gint64 first_start, start;
} activity;

static void show(gint64 now, bool live) {
    char line[512], count[48] = "";
    if (activity.total > 0)
        snprintf(count, sizeof count, ": %zu of %zu", activity.done, activity.total);
    snprintf(line, sizeof line, "[%.0f s] %s%s",
             (double)(now - activity.first_start) / G_TIME_SPAN_SECOND, activity.title, count);
    if (live)
        progress_draw(line);
    else
        fprintf(stderr, "%s\n", line);
}

static void *tick(void *unused) {
    const bool live = is_live_terminal(stderr);
    g_mutex_lock(&activity.lock);
    gint64 due = MAX(activity.first_start + QUIET, activity.start + TICK);
    while (activity.running) {
        if (g_cond_wait_until(&activity.ended, &activity.lock, due))
            continue;
        gint64 now = g_get_monotonic_time();
        show(now, live);
        due = now + (live ? TICK : LOGGED_EVERY);
    }
    g_mutex_unlock(&activity.lock);
    return unused;
}

void activity_begin(const char *title) {
    activity_end();
    activity.title = text_printable(title);
    activity.total = 0;
    activity.start = g_get_monotonic_time();
    if (!activity.first_start)
        activity.first_start = activity.start;
    activity.running = true;
    // The work goes on without its progress if no thread can be started.
    if (pthread_create(&activity.ticker, NULL, tick, NULL) != 0)
        activity.running = false;
}

void activity_count(size_t done, size_t total) {
    g_mutex_lock(&activity.lock);
    activity.done = done;
    activity.total = total;
    g_mutex_unlock(&activity.lock);
}

void activity_end(void) {
    if (!activity.running)
        return;
    g_mutex_lock(&activity.lock);
    activity.running = false;
    g_cond_signal(&activity.ended);
    g_mutex_unlock(&activity.lock);
    pthread_join(activity.ticker, NULL);
    progress_clear();
}
