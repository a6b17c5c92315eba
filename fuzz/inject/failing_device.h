// The emulated CUDA module, with each call of its device table as one that a sweep may make fail.
#pragma once

#include "cuda/module.h"

// In a target that is linked with --wrap=dlopen, this loads as the program's own exports.
#define THIS_PROGRAM "/proc/self/exe"

// Only that curve's stages are changed. It lasts until the next call.
const cuda_module *failing_module(curve_id curve);
