#include "run/ranking.h"

#include "result/read.h"

static double relative_time(const sample_log *log, size_t member) {
    interval ratio;
    return get_interval(&ratio, log->members[member]->findings, "ratio") ? ratio.value : 1;
}

void ranking_conclude(const sample_log *log) {
    size_t by_time[VARIANTS_MAX], count = 0;
    for (size_t member = 0; member < log->width; member++) {
        if (log->members[member]->gate.outcome != GATE_PASS)
            continue;
        size_t at = count++;
        for (; at > 0 && relative_time(log, by_time[at - 1]) > relative_time(log, member); at--)
            by_time[at] = by_time[at - 1];
        by_time[at] = member;
    }
    if (count < 3)
        return;
    json_t *leader = log->members[by_time[0]]->findings;
    bool beat_all = true;
    set_integer(leader, "rank", 1);
    // A noisy variant may be the fastest although it came third.
    for (size_t place = 1; place < count; place++) {
        json_t *rival = log->members[by_time[place]]->findings,
               *outcome = samples_judge(log, by_time[0], by_time[place]);
        bool beaten = has_text(outcome, "verdict", "faster");
        set_integer(rival, "rank", (double)place + 1);
        set_flag(rival, "unbeaten", !beaten);
        beat_all &= beaten;
        if (place == 1)
            json_object_set(leader, "over_runner_up", outcome);
    }
    set_flag(leader, "winner", beat_all);
}
