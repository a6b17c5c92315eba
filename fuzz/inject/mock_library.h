// A user's MSM and NTT, which the program itself exports. A sweep may make any call of theirs fail.
// The NTT goes by its definition in assay.h, so it is right only if its shape is.
#pragma once

#include <stdbool.h>

#include "assay.h"

typedef struct {
    assay_msm msm;
    assay_ntt ntt;
    bool lacks_g2, lacks_inverse;
    assay_status failure; // what a call gives when it fails
    size_t open_plans, runs;
} mock_library;

extern mock_library mock;
extern assay_export assay_exported_msm, assay_exported_ntt;

// Makes it whole and sound.
void mock_library_reset(void);
