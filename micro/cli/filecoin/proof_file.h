// Filecoin's proofs as an output file.
#pragma once

#include "os/output_file.h"

extern const output_kind proofs_kind;
