// Where things are, which differs between a checkout, a bundle and an installed assay.
#pragma once

#include "base/status.h"
#include "os/text.h"

// For files that assay keeps: beside the program, or once it is installed in the user's cache.
const char *work_folder(const char *name);
// A fuzz target's inputs.
const char *corpus_folder(const char *target);
// How to get a Debian package, which `scripts/setup TARGET` installs in a checkout.
const char *install_advice(const char *package, const char *target);

// From its device files, since the parent never starts CUDA.
bool has_gpu_driver(void);

// A new folder under $TMPDIR, for the caller to remove.
status scratch_folder(const char **path, reason *why);
// The same for one that may grow large. Later ones are made within it, and if this process is
// killed, the next to call this removes it.
status scratch_hold(const char **path, reason *why);
