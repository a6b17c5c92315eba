// Reads a variant as the user writes it: NAME[:SWITCH=VALUE]...
#pragma once

#include "harness/trial.h"

// A switch of another build of a case's own library: which of its variants to run.
#define BUILD_VARIANT_SWITCH "variant"

// Any library might be a malloc, so that is assumed only where nothing fits better.
typedef enum { FITS_NOT, FITS_AS_MALLOC, FITS } contender_fit;

// Whether the case has a variant of that name, or takes the library at that path.
contender_fit contender_fits(const assay_case *declared, const char *written);

// Those that can be asked for by name.
text_list variant_names(const assay_case *declared);
// The variant that stands for a user's library, or NULL.
const assay_variant *library_variant(const assay_case *declared);

// Whether the switch reaches it as an environment variable of that very name.
bool contender_passes_on(const contender *one, const char *name);

// For a variant that fits the case.
status contender_read(contender *read, const assay_case *declared, const char *written,
                      reason *why);

// Splits NAME=VALUE.
status split_assignment(char **name, const char **value, const char *written, reason *why);
