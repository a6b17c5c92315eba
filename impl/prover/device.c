#include "prover/device.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/isa.h"
#include "base/threads.h"
#include "stamp/cuda_sources.h"

enum { CARD_NUMBER_MAX = 999 };

static bool parse_cards(card_list *cards, const char *text) {
    for (char *end; cards->count < CARDS_MAX && isdigit((unsigned char)*text); text = end + 1) {
        const unsigned long number = strtoul(text, &end, 10);
        cards->numbers[cards->count++] = (unsigned)number;
        if (number > CARD_NUMBER_MAX || *end != ',')
            return number <= CARD_NUMBER_MAX && *end == '\0';
    }
    return false;
}

status device_choice_parse(device_choice *choice, const char *text, reason *why) {
    static const char *const words[] = {"auto", "cpu", "cuda"};
    static const char listed[] = "cuda:";
    for (*choice = (device_choice){0}; choice->kind < COUNT_OF(words); choice->kind++)
        if (strcmp(text, words[choice->kind]) == 0)
            return STATUS_OK;
    choice->kind = DEVICE_CUDA;
    if (strncmp(text, listed, strlen(listed)) == 0 &&
        parse_cards(&choice->cards, text + strlen(listed)))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT,
                "--device takes auto, cpu, cuda, or up to %d cards as in cuda:0,1, not '%s'",
                CARDS_MAX, text);
}

static status start_cards(proving_device *device, reason *why) {
    char model[128];
    status outcome = STATUS_OK;
    for (size_t place = card_list_size(&device->cards); outcome == STATUS_OK && place-- > 0;)
        outcome = device->gpu->start(device->cards.numbers[place], model, sizeof model, why);
    if (outcome == STATUS_OK && device->cards.count > 1)
        reason_set(&device->description, "%zu GPUs, the first being %s", device->cards.count,
                   model);
    else if (outcome == STATUS_OK)
        reason_set(&device->description, "the GPU, %s", model);
    return outcome;
}

status proving_device_open(proving_device *device, device_choice choice, const char *module_path,
                           reason *why) {
    reason absent = {""};
    *device = (proving_device){.cards = choice.cards};
    if (choice.kind != DEVICE_CPU) {
        status outcome = cuda_module_load(&device->gpu, module_path, CUDA_SOURCES, why);
        if (outcome == STATUS_OK)
            outcome = start_cards(device, why);
        if (outcome == STATUS_OK || choice.kind == DEVICE_CUDA)
            return outcome;
        reason_set(&absent, "; %s", why->text);
    }
    device->gpu = NULL;
    reason_set(&device->description, "the CPU (%zu threads, %s)%s", threads_available(),
               isa_name(isa_in_use), absent.text);
    return STATUS_OK;
}

const stage_tables *proving_device_stages(const proving_device *device, const cpu_curve *curve) {
    return device->gpu ? &device->gpu->curves[curve->id] : &curve->stages;
}

status proving_device_pool(prover_pool **opened, const proving_device *device,
                           const proving_key *key, prover_options options, reason *why) {
    options.streams = device->gpu != NULL;
    options.card_bytes = device->card_bytes;
    status outcome =
        prover_pool_open(opened, key, proving_device_stages(device, key->verifier.curve), &options,
                         &device->cards, why);
    if (outcome != STATUS_NO_MEMORY || !device->gpu)
        return outcome;
    const reason lack = *why;
    return FAIL(why, outcome, "%s; --device cpu needs none there", lack.text);
}

status proving_isa_choose(int word, reason *why) {
    const cpu_isa wanted = word < ISA_COUNT ? (cpu_isa)word : isa_best();
    if (wanted > isa_best())
        return FAIL(why, STATUS_UNAVAILABLE, "this processor does not have %s", isa_name(wanted));
    isa_in_use = wanted;
    return STATUS_OK;
}
