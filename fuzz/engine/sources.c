// `assay fuzz` looks for this in a target's file, and so refuses one built from other sources.
#include "stamp/fuzz_sources.h"

__attribute__((used)) static const char sources[] = FUZZ_SOURCES;
