#include "run/ranking.h"

#include "result/read.h"

static double relative_time(const sample_log *log, size_t member) {
    interval ratio;
    return get_interval(&ratio, log->members[member]->findings, "ratio") ? ratio.value : 1;
}

static void copy_shared_rounds(sample_log *duel, const sample_log *log, const size_t *members) {
    size_t rounds_ended = 0;
    for (size_t round = 0; round < log->rounds; round++) {
        const sample *turns = &log->samples[round * log->width];
        size_t generation = log->generation_of[round];
        if (turns[members[0]].units > 0 && turns[members[1]].units > 0) {
            samples_next_round(duel);
            for (size_t side = 0; side < duel->width; side++)
                duel->samples[(duel->rounds - 1) * duel->width + side] = turns[members[side]];
        }
        bool is_last = round + 1 == log->rounds || log->generation_of[round + 1] != generation;
        if (is_last && duel->rounds > rounds_ended) {
            samples_end_generation(duel, log->reference_loop_ns[generation]);
            rounds_ended = duel->rounds;
        }
    }
}

// The "verdict" and "ratio" that the leader would have had with the rival as its baseline.
static json_t *judge_duel(const sample_log *log, size_t leader, size_t rival, double seconds) {
    const size_t members[] = {rival, leader};
    variant_run sides[COUNT_OF(members)];
    sample_log duel = {log->run, .width = COUNT_OF(members)};
    for (size_t side = 0; side < duel.width; side++) {
        sides[side] = *log->members[members[side]];
        sides[side].findings = json_own(json_object());
        duel.members[side] = &sides[side];
    }
    copy_shared_rounds(&duel, log, members);
    if (duel.generations >= 2)
        samples_conclude(&duel, seconds);
    samples_free(&duel);
    return json_own(json_pack("{sO* sO*}", "verdict", json_object_get(sides[1].findings, "verdict"),
                              "ratio", json_object_get(sides[1].findings, "ratio")));
}

void ranking_conclude(const sample_log *log, double seconds) {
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
               *outcome = judge_duel(log, by_time[0], by_time[place], seconds);
        bool beaten = has_text(outcome, "verdict", "faster");
        set_integer(rival, "rank", (double)place + 1);
        set_flag(rival, "unbeaten", !beaten);
        beat_all &= beaten;
        if (place == 1)
            json_object_set(leader, "over_runner_up", outcome);
    }
    set_flag(leader, "winner", beat_all);
}
