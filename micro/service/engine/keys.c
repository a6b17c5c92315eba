// Which keys are loaded. Their files' sizes are held to a limit. What else a key needs, on the host
// or on a card, is known only once it is opened, so one that does not fit evicts another and tries
// again.
#include <inttypes.h>
#include <string.h>

#include "service/engine/state.h"

static bool is_resident(const key *which) {
    return which->state != KEY_COLD;
}

static bool is_winning(circuit_number which) {
    return kind_of_circuit(which) == KIND_WINNING_POST;
}

size_t key_busy_slots(const key *which) {
    size_t count = 0;
    for (size_t i = 0; i < SLOTS_MAX; i++)
        count += which->slots[i].busy;
    return count;
}

size_t keys_bytes(const engine *own) {
    size_t bytes = 0;
    for (const key *each = own->keys; each < own->keys + CIRCUITS; each++)
        bytes += is_resident(each) ? each->bytes : 0;
    return bytes;
}

typedef struct {
    size_t resident, winning_ready, loading, closing, closing_bytes;
} census;

static census census_but_for(const engine *own, circuit_number except) {
    census all = {0};
    for (circuit_number which = 0; which < CIRCUITS; which++) {
        const key *each = &own->keys[which];
        if (which == except || !is_resident(each))
            continue;
        all.resident++;
        all.winning_ready += is_winning(which) && each->state == KEY_READY;
        all.loading += each->state == KEY_LOADING;
        all.closing += each->state == KEY_CLOSING;
        all.closing_bytes += each->state == KEY_CLOSING ? each->bytes : 0;
    }
    return all;
}

status key_demand(engine *own, circuit_number which, reason *why) {
    key *asked = &own->keys[which];
    if (key_is_open(asked))
        return STATUS_OK;
    const size_t bytes = own->world->key_bytes(which), limit = own->limits.key_bytes;
    if (limit && bytes > limit)
        return FAIL(why, STATUS_NO_MEMORY, "the key of %s takes %zu MiB, and --memory is %zu MiB",
                    circuit_id(which).text, divide_up(bytes, 1 << 20), limit >> 20);
    asked->next_bytes = bytes;
    return STATUS_OK;
}

static void load(engine *own, circuit_number which, const census *others) {
    key *loading = &own->keys[which];
    loading->state = KEY_LOADING;
    loading->bytes = loading->next_bytes;
    loading->crowded = others->resident > 0;
    loading->load_began = loading->last_used = engine_now(own);
    const task asked = {TASK_LOAD, .leaves_room = !is_winning(which) && others->winning_ready == 0};
    own->world->assign((size_t)which, &asked, -1);
}

void key_close(engine *own, circuit_number which) {
    own->keys[which].state = KEY_CLOSING;
    memset(own->keys[which].slots, 0, sizeof own->keys[which].slots);
    own->world->dismiss((size_t)which);
}

void key_evict(engine *own, circuit_number which, const char *cause) {
    own->evictions++;
    engine_log(own, "key=%s event=evicted cause=\"%s\"", circuit_id(which).text, cause);
    key_close(own, which);
}

void key_closed(engine *own, circuit_number which) {
    own->keys[which].state = KEY_COLD;
    own->keys[which].card_bytes = 0;
    for (circuit_number other = 0; other < CIRCUITS; other++)
        own->keys[other].cramped &= other == which;
}

void key_fail(engine *own, circuit_number which, size_t jobs, const char *error) {
    key *failed = &own->keys[which];
    failed->wanted = failed->cramped = failed->retrying = false;
    FOR_QUEUED(engine_call, call, own->waiting)
    if (call->circuit == which)
        call_refuse(own, call, CODE_FAILED_PRECONDITION, "%s", error);
    FOR_QUEUED(job, each, own->live)
    if (each->circuit == which && jobs > 0) {
        jobs--;
        job_end(own, each, JOB_FAILED, error);
    }
}

static void become_ready(engine *own, circuit_number which, const task_report *report) {
    key *loaded = &own->keys[which];
    const uint64_t now = engine_now(own);
    loaded->state = KEY_READY;
    loaded->wanted = loaded->cramped = loaded->retrying = false;
    loaded->width = CLAMP(report->width, 1, SLOTS_MAX);
    loaded->card_bytes = report->card_bytes;
    loaded->load_ns = now - loaded->load_began;
    own->key_loads++;
    engine_log(own, "key=%s event=loaded load_ms=%" PRIu64 "%s", circuit_id(which).text,
               loaded->load_ns / MILLISECOND_NS,
               report->unsafe ? " warning=\"UNSAFE, and for benchmarks only: anyone can forge its "
                                "proofs\""
                              : "");
    FOR_QUEUED(job, each, own->live)
    if (each->circuit == which)
        each->key_ns += now - MAX(each->read_at, loaded->load_began);
    Cuzk__V1__PreloadSrsResponse response = CUZK__V1__PRELOAD_SRS_RESPONSE__INIT;
    response.load_time_ms = loaded->load_ns / MILLISECOND_NS;
    FOR_QUEUED(engine_call, call, own->waiting)
    if (call->circuit == which)
        call_reply(own, call, &response);
}

void key_loaded(engine *own, circuit_number which, const task_report *report) {
    key *tried = &own->keys[which];
    if (report->outcome == STATUS_OK) {
        become_ready(own, which, report);
        return;
    }
    key_close(own, which);
    const size_t others = census_but_for(own, which).resident;
    if (report->outcome == STATUS_NO_MEMORY && (tried->crowded || others > 0))
        tried->cramped = tried->retrying = true;
    else
        key_fail(own, which, SIZE_MAX, report->why.text);
}

static bool goes_before(const engine *own, circuit_number a, circuit_number b) {
    const bool a_idle = jobs_needing(own, a) == 0, b_idle = jobs_needing(own, b) == 0;
    return a_idle != b_idle ? a_idle : own->keys[a].last_used < own->keys[b].last_used;
}

// A WinningPoSt's key is small and cannot wait to be loaded, so it goes only after all others.
static circuit_number next_to_go(const engine *own, const key_claims *claims) {
    for (int winning = 0; winning < 2; winning++) {
        circuit_number best = NO_CIRCUIT;
        bool any = false;
        for (circuit_number which = 0; which < CIRCUITS; which++) {
            if (!key_is_open(&own->keys[which]) || claims->leaving[which] ||
                is_winning(which) != winning)
                continue;
            any = true;
            if (!claims->held[which] && (best == NO_CIRCUIT || goes_before(own, which, best)))
                best = which;
        }
        if (any)
            return best;
    }
    return NO_CIRCUIT;
}

// Evicts nothing until all that must go can, so an earlier job's key is waited for.
static void make_room(engine *own, key_claims *claims, circuit_number wanted, size_t bytes,
                      const census *others) {
    key_claims plan = *claims;
    for (bool any = own->keys[wanted].cramped && others->closing == 0; any || bytes > 0;
         any = false) {
        const circuit_number next = next_to_go(own, &plan);
        if (next == NO_CIRCUIT)
            return;
        plan.leaving[next] = true;
        bytes = excess_over(bytes, own->keys[next].bytes);
    }
    *claims = plan;
    g_autofree char *cause = g_strdup_printf("%s needs its room", circuit_id(wanted).text);
    for (circuit_number which = 0; which < CIRCUITS; which++)
        if (plan.leaving[which] && key_busy_slots(&own->keys[which]) == 0)
            key_evict(own, which, cause);
}

void key_claim(engine *own, key_claims *claims, circuit_number which) {
    const key *wanted = &own->keys[which];
    if (claims->held[which] || claims->leaving[which])
        return;
    claims->held[which] = true;
    if (wanted->state != KEY_COLD || claims->room_wanted)
        return;
    const census others = census_but_for(own, which);
    const size_t limit = own->limits.key_bytes,
                 lacking = limit ? excess_over(keys_bytes(own) + wanted->next_bytes, limit) : 0;
    const bool needs_room = lacking > 0 || (wanted->cramped && others.resident > 0);
    claims->room_wanted = needs_room || (wanted->retrying && others.loading > 0);
    if (needs_room)
        make_room(own, claims, which, excess_over(lacking, others.closing_bytes), &others);
    else if (!claims->room_wanted)
        load(own, which, &others);
}
