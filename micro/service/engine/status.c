// GetStatus.
#include "service/engine/state.h"

queue_depth queue_depth_of(const engine *own, proof_kind kind) {
    queue_depth depth = {0};
    FOR_QUEUED(const job, each, own->live)
    if (each->input.kind == kind)
        ++*(each->running ? &depth.running : &depth.pending);
    return depth;
}

// Which card has a partition is the prover's choice, so the jobs in hand are only dealt out.
static const job *job_in_hand(const engine *own, size_t place) {
    FOR_QUEUED(const job, each, own->live) {
        size_t held = 0;
        for (size_t i = 0; i < each->partitions; i++)
            held += each->started[i];
        if (place < held - each->proved)
            return each;
        place -= held - each->proved;
    }
    return NULL;
}

static Cuzk__V1__GPUStatus card_status(engine *own, size_t place) {
    Cuzk__V1__GPUStatus card = CUZK__V1__GPUSTATUS__INIT;
    card.ordinal = own->device.cards[place].number;
    card.name = own->device.cards[place].name;
    card.vram_total_bytes = card.vram_free_bytes = own->device.cards[place].free_bytes;
    for (const key *each = own->keys; each < own->keys + CIRCUITS; each++)
        card.vram_free_bytes = excess_over(card.vram_free_bytes, each->card_bytes);
    const job *current = job_in_hand(own, place);
    if (current) {
        card.current_job_id = current->id;
        card.current_proof_kind = (char *)kinds[current->input.kind].queue;
    }
    return card;
}

void answer_status(engine *own, engine_call *call) {
    Cuzk__V1__GetStatusResponse response = CUZK__V1__GET_STATUS_RESPONSE__INIT;
    Cuzk__V1__GPUStatus cards[CARDS_MAX], *card_entries[CARDS_MAX];
    Cuzk__V1__SRSStatus keys[CIRCUITS], *key_entries[CIRCUITS];
    Cuzk__V1__QueueStatus queues[PROOF_KINDS], *queue_entries[PROOF_KINDS];
    circuit_name ids[CIRCUITS];
    response.gpus = card_entries;
    response.loaded_srs = key_entries;
    response.queues = queue_entries;
    for (size_t place = 0; place < own->device.card_count; place++) {
        cards[place] = card_status(own, place);
        card_entries[response.n_gpus++] = &cards[place];
    }
    for (circuit_number which = 0; which < CIRCUITS; which++) {
        const key *each = &own->keys[which];
        if (!key_is_open(each))
            continue;
        Cuzk__V1__SRSStatus *entry = key_entries[response.n_loaded_srs++] = &keys[which];
        cuzk__v1__srsstatus__init(entry);
        ids[which] = circuit_id(which);
        entry->circuit_id = ids[which].text;
        entry->tier = each->state == KEY_READY ? CUZK__V1__SRSSTATUS__TIER__HOT
                                               : CUZK__V1__SRSSTATUS__TIER__WARM;
        entry->size_bytes = each->bytes;
        entry->ref_count = (uint32_t)jobs_needing(own, which);
        response.pinned_memory_bytes += each->bytes;
    }
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        const queue_depth depth = queue_depth_of(own, kind);
        Cuzk__V1__QueueStatus *entry = queue_entries[response.n_queues++] = &queues[kind];
        cuzk__v1__queue_status__init(entry);
        entry->proof_kind = (char *)kinds[kind].queue;
        entry->pending = (uint32_t)depth.pending;
        entry->in_progress = (uint32_t)depth.running;
        response.total_proofs_completed += own->totals[kind].ended[JOB_COMPLETED];
        response.total_proofs_failed += own->totals[kind].ended[JOB_FAILED];
    }
    response.uptime_seconds = (call->arrived - own->opened) / SECOND_NS;
    response.pinned_memory_limit_bytes = own->limits.key_bytes;
    call_reply(own, call, &response);
}
