// slab's switches in the environment, and the words for a device and an instruction set.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc/switches.h"
#include "base/isa.h"
#include "base/system/kernel_file.h"
#include "prover/device.h"
#include "targets/system/scenes.h"

typedef struct {
    const char *name;
    uint64_t least, most, value; // the last starts as the default
    char setting[64];
} knob;

// Gives whether it deserves a warning.
static bool set_knob(knob *one, rng *generator) {
    const uint64_t values[] = {one->least - 1, one->least, one->least + 1, one->most,
                               one->most + 1},
                   value = values[rng_below(generator, COUNT_OF(values))];
    const uint32_t form = rng_below(generator, 5);
    char *text = stpcpy(stpcpy(one->setting, one->name), "=");
    if (form < 3)
        sprintf(text, form == 0 ? "%lu" : form == 1 ? "0x%lx" : "%luk", value);
    if (form < 4)
        putenv(one->setting);
    const bool is_valid = form < 2 && one->least <= value && value <= one->most;
    one->value = is_valid ? value : one->value;
    return form < 3 && !is_valid;
}

// Its warnings go to `text`.
static slab_switches read_with_warnings(char *text, size_t size) {
    int ends[2];
    const int saved = dup(STDERR_FILENO);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    const slab_switches read_ones = slab_switches_from_environment();
    dup2(saved, STDERR_FILENO);
    (void)!read(ends[0], text, size - 1);
    close(ends[0]);
    close(ends[1]);
    close(saved);
    return read_ones;
}

void read_switches(rng *generator) {
    const slab_switches usual = SLAB_DEFAULTS;
    knob knobs[] = {{"SLAB_CACHE", 0, CACHE_MAX, usual.cache},
                    {"SLAB_DRAIN", 1, DRAIN_MAX, usual.drain},
                    {"SLAB_DIRECT_CLASSES", 0, ALL_CLASSES, ALL_CLASSES},
                    {"SLAB_DIRECT_REFILL", 0, 1, 1},
                    {"SLAB_HUGE_PAGES", 0, 1, usual.huge_pages},
                    {"SLAB_TIMER", 0, 1, usual.timer}};
    bool is_bad[COUNT_OF(knobs)];
    char warnings[1024] = "";
    size_t lines = 0;
    for (size_t i = 0; i < COUNT_OF(knobs); i++)
        lines += is_bad[i] = set_knob(&knobs[i], generator);
    const slab_switches got = read_with_warnings(warnings, sizeof warnings);
    for (size_t i = 0; i < COUNT_OF(knobs); i++) {
        CHECK(!strstr(warnings, knobs[i].name) == !is_bad[i]);
        unsetenv(knobs[i].name);
    }
    for (const char *at = warnings; (at = strchr(at, '\n')); at++)
        lines--;
    CHECK(lines == 0 && got.cache == knobs[0].value && got.drain == knobs[1].value);
    CHECK(got.direct_refill == 2 * knobs[2].value * knobs[3].value);
    CHECK(got.huge_pages == knobs[4].value && got.timer == knobs[5].value);
}

static bool has_flag(const char *flag) {
    static char flags[KERNEL_LINE_SIZE + 2] = " ";
    if (!flags[1]) {
        kernel_file_field(flags + 1, "/proc/cpuinfo", "flags");
        flags[strlen(flags)] = ' ';
    }
    return strstr(flags, flag);
}

// As the kernel lists them.
static cpu_isa best_instructions(void) {
    return !has_flag(" bmi2 ") || !has_flag(" adx ")            ? ISA_PORTABLE
           : !has_flag(" avx2 ")                                ? ISA_ADX
           : has_flag(" avx512ifma ") && has_flag(" avx512dq ") ? ISA_IFMA
                                                                : ISA_AVX2;
}

void choose_device(rng *generator) {
    static const char *const starts[] = {"cuda:", "cuda:", "cuda:", "cuda,"}, *const ends[] = {
                                                                                  "", "", ",", "x"};
    static const unsigned numbers[] = {0, 1, 7, 10, 998, 999, 1000};
    const uint32_t start = rng_below(generator, COUNT_OF(starts)),
                   ending = rng_below(generator, COUNT_OF(ends)),
                   count = one_in(generator, 3) ? CARDS_MAX + rng_below(generator, 2)
                                                : rng_below(generator, 4);
    unsigned cards[CARDS_MAX + 1];
    char text[128], *end = stpcpy(text, starts[start]);
    bool is_valid = start < 3 && ending < 2 && count >= 1 && count <= CARDS_MAX;
    for (uint32_t i = 0; i < count; i++) {
        cards[i] = numbers[rng_below(generator, COUNT_OF(numbers) - (count >= CARDS_MAX))];
        is_valid &= cards[i] < 1000;
        end += sprintf(end, i ? ",%u" : "%u", cards[i]);
    }
    stpcpy(end, ends[ending]);
    device_choice choice;
    reason why;
    const status outcome = device_choice_parse(&choice, text, &why);
    if (is_valid)
        CHECK(outcome == STATUS_OK && choice.kind == DEVICE_CUDA && choice.cards.count == count &&
              memcmp(choice.cards.numbers, cards, count * sizeof *cards) == 0);
    else
        expect_refused(outcome, STATUS_BAD_INPUT, text, &why);

    const cpu_isa word = (cpu_isa)rng_below(generator, ISA_COUNT + 1);
    CHECK(isa_best() == best_instructions());
    isa_in_use = ISA_PORTABLE;
    if (word < ISA_COUNT && word > isa_best())
        expect_refused(proving_isa_choose((int)word, &why), STATUS_UNAVAILABLE, isa_name(word),
                       &why);
    else
        CHECK(proving_isa_choose((int)word, &why) == STATUS_OK &&
              isa_in_use == min_size(word, isa_best()));
}
