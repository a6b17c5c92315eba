#include "service/workers/worker.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/threads.h"
#include "filecoin/prover/prover.h"
#include "msm/gpu_shape.h"
#include "service/workers/channel.h"

// A WinningPoSt's key at 64 GiB, its scratch space, and the driver's share for one more process.
static const size_t WINNING_CARD_BYTES = (size_t)3 << 30;

static worker_orders orders;
static filecoin_prover *opened;

static status card_free_bytes(size_t *bytes, const proving_device *device, size_t place,
                              reason *why) {
    const device_table *card = device->gpu->curves[CURVE_BLS12_381].device;
    const status outcome = card->use(device->cards.numbers[place], why);
    return outcome == STATUS_OK ? card->free_bytes(bytes, why) : outcome;
}

static status survey(device_survey *found, reason *why) {
    proving_device device;
    status outcome = proving_device_open(&device, orders.device, orders.cuda_module, why);
    if (outcome != STATUS_OK)
        return outcome;
    found->description = device.description;
    found->card_count = device.gpu ? card_list_size(&device.cards) : 0;
    for (size_t place = 0; place < found->card_count && outcome == STATUS_OK; place++) {
        __auto_type card = &found->cards[place];
        card->number = device.cards.numbers[place];
        outcome = device.gpu->start(card->number, card->name, sizeof card->name, why);
        if (outcome == STATUS_OK)
            outcome = card_free_bytes(&card->free_bytes, &device, place, why);
    }
    return outcome;
}

// On the card that has least. 0 on the CPU.
static size_t least_free_bytes(const proving_device *device) {
    size_t least = device->gpu ? SIZE_MAX : 0;
    for (size_t place = 0; device->gpu && place < card_list_size(&device->cards); place++) {
        size_t bytes = 0;
        card_free_bytes(&bytes, device, place, &(reason){""});
        least = min_size(least, bytes);
    }
    return least;
}

// Verifying takes one core, and on the CPU a twentieth of a small proof's time. So a second
// partition is kept in hand, which at these sizes takes under 100 MiB.
static size_t least_width(const filecoin_shape *shape) {
    const bool is_small = shape->kind == KIND_WINNING_POST ||
                          (shape->kind == KIND_WINDOW_POST && shape->size < SECTOR_32GIB);
    return is_small ? 2 : 1;
}

static status load(task_report *report) {
    static proving_device device;
    const filecoin_shape shape = shape_of_circuit((circuit_number)orders.worker);
    reason *why = &report->why;
    status outcome = proving_device_open(&device, orders.device, orders.cuda_module, why);
    if (outcome != STATUS_OK)
        return outcome;
    const size_t free_bytes = least_free_bytes(&device),
                 sparing = excess_over(gpu_usable_bytes(free_bytes), WINNING_CARD_BYTES);
    const bool spares = report->asked.leaves_room && sparing > 0 &&
                        (orders.card_bytes == 0 || sparing < orders.card_bytes);
    device.card_bytes = spares ? sparing : orders.card_bytes;
    outcome = filecoin_prover_open(&opened, &shape, orders.folder, &device, why);
    // On a small card, the keys had better take turns than this one never run.
    if (outcome == STATUS_NO_MEMORY && spares) {
        filecoin_prover_close(opened);
        device.card_bytes = orders.card_bytes;
        outcome = filecoin_prover_open(&opened, &shape, orders.folder, &device, why);
    }
    if (outcome != STATUS_OK)
        return outcome;
    report->width = max_size(filecoin_prover_width(opened), least_width(&shape));
    report->card_bytes = excess_over(free_bytes, least_free_bytes(&device));
    report->unsafe = filecoin_prover_key(opened)->unsafe;
    return STATUS_OK;
}

static status prove(task_report *report, int file) {
    const filecoin_shape shape = shape_of_circuit((circuit_number)orders.worker);
    const size_t partition = report->asked.partition;
    readings phases = {0};
    scalar *values;
    status outcome = input_values(&values, file, &shape, partition, &report->why);
    if (outcome != STATUS_OK)
        return outcome;
    outcome =
        filecoin_prove_values(opened, report->proof, values, partition, &phases, &report->why);
    free(values);
    const double *on_host = readings_at(&phases, "synthesis"),
                 *on_card = readings_at(&phases, "card_busy");
    report->synthesis_ns = on_host ? (uint64_t)*on_host : 0;
    // On the CPU the phases follow each other, and leave out the wait for a turn.
    report->device_ns = (uint64_t)(on_card && *on_card > 0
                                       ? *on_card
                                       : readings_total(&phases) - (double)report->synthesis_ns);
    return outcome;
}

// False once the daemon has gone.
static bool serve_task(task_report *report) {
    int file;
    *report = (task_report){0};
    if (!channel_receive(WORKER_SOCKET, &report->asked, sizeof report->asked, &file))
        return false;
    const task_kind kind = report->asked.kind;
    report->outcome = kind == TASK_READ   ? input_convert(&report->input, file, &report->why)
                      : kind == TASK_LOAD ? load(report)
                                          : prove(report, file);
    if (file >= 0)
        close(file);
    return channel_send(WORKER_SOCKET, report, sizeof *report, -1);
}

static void serve_tasks(void *unused, size_t index, size_t thread) {
    (void)unused, (void)index, (void)thread;
    for (task_report report; serve_task(&report);) {
    }
}

int worker_main(void) {
    prctl(PR_SET_NAME, "assay-prover");
    if (!channel_receive(WORKER_SOCKET, &orders, sizeof orders, NULL))
        return EXIT_FAILURE;
    if (orders.worker == SURVEYOR) {
        survey_report report = {0};
        report.outcome = survey(&report.found, &report.why);
        return !channel_send(WORKER_SOCKET, &report, sizeof report, -1);
    }
    task_report first;
    if (serve_task(&first)) {
        const size_t width = max_size(first.width, 1);
        threads_run(width, serve_tasks, NULL, width);
    }
    filecoin_prover_close(opened);
    return EXIT_SUCCESS;
}
