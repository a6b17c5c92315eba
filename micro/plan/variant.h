// One variant of a plan, from how the user writes it: NAME[:SWITCH=VALUE]...
#pragma once

#include "plan/catalog.h"

// A switch of another build of a case's own library: which of its variants to run.
#define BUILD_VARIANT_SWITCH "variant"

// Extra work that a variant does and is not credited with, to see whether it is found.
typedef struct {
    double share;        // of its work
    double lump_seconds; // how much is put off and then done at once, or 0
} slowdown;

typedef struct {
    const char *name;      // as the user wrote it
    const char *command;   // if it is a whole program
    text_list environment; // NAME=VALUE sets a variable, and NAME alone removes one

    const assay_variant *declared; // NULL for a malloc library
    settings switches;             // those that were given
    const binary *preload, *module;
    const binary *build; // another build of the library that the case is from, or NULL
    const char *missing; // why it must be skipped here, or NULL
    slowdown planted;
    const char *folder; // of a separate build, in which its commands run; or NULL
    const char *label;  // what results call it, if not by its name
} variant_plan;

// Any library might be a malloc, so that is assumed only where nothing fits better.
typedef enum { FITS_NOT, FITS_AS_MALLOC, FITS } variant_fit;

// Whether the case has a variant of that name, or takes the library at that path.
variant_fit variant_fits(const case_info *declared, const char *written);
// For one that fits.
status variant_read(variant_plan *read, const case_info *declared, const char *written,
                    reason *why);

// Those that can be asked for by name.
text_list variant_names(const case_info *declared);
// The variant that stands for a user's library, or NULL.
const assay_variant *library_variant(const case_info *declared);

// The user's shared object that stands as the variant, or NULL.
const binary *variant_file(const variant_plan *one);
// Whether the switch reaches it as an environment variable of that very name.
bool variant_passes_on(const variant_plan *one, const char *name);
