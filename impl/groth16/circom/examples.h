// For tests: the files in corpus/circuits.
#pragma once

#include <stdio.h>

#include "base/testing.h"
#include "curves/curves.h"
#include "groth16/circom/sections.h"

// It stays mapped.
static inline cursor example_file(const cpu_curve *curve, const char *name) {
    char path[128];
    snprintf(path, sizeof path, "corpus/circuits/%s/%s", curve->name, name);
    cursor file;
    reason why;
    ASSERT_OK(file_map(&file, path, &why));
    return file;
}
