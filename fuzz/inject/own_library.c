#include "inject/own_library.h"

#include <stdlib.h>
#include <unistd.h>

#include "assay.h"

// Not inlined, so that the calls below go through the loader's tables.
EXPORTED __attribute__((weak)) int ttyslot(void) {
    return OWN_TTYSLOT;
}

EXPORTED __attribute__((weak)) void *valloc(size_t size) {
    (void)size;
    return NULL;
}

static int call_ttyslot(void) {
    return ttyslot();
}

static int call_getppid(void) {
    return getppid();
}

static void *call_valloc(size_t size) {
    return valloc(size);
}

static void build(builder *work, const circuit *wanted) {
    (void)work, (void)wanted;
}

static gadgets_host host;

EXPORTED own_exports own_library = {
    {GADGETS_VERSION, &host, build}, call_ttyslot, call_getppid, call_valloc};
EXPORTED const assay_export assay_exported_container = {ASSAY_ABI, &own_library.container};
