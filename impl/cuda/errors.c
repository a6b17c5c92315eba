#include "cuda/errors.h"

#include <string.h>

static const char OLD_DRIVER[] = "the driver is older than the nvcc that built the module; update "
                                 "it, or name this card in CUDA_ARCHS and use an older nvcc";
static const char NO_CODE[] = "the module has no code that this card can run; it needs Ampere or "
                              "later, and a build with the card in CUDA_ARCHS";
static const char BAD_DRIVER[] = "the NVIDIA driver is not installed properly";
static const char BUSY[] = "the card is in use, or not ready";
static const char BROKEN[] = "the card reports a hardware fault";

// Names lack their prefix, "cudaError".
static const struct {
    const char *name, *cause;
} of_the_machine[] = {
    {"InsufficientDriver", OLD_DRIVER},
    {"CallRequiresNewerDriver", OLD_DRIVER},
    {"UnsupportedPtxVersion", OLD_DRIVER},
    {"NoKernelImageForDevice", NO_CODE},
    {"JitCompilerNotFound", NO_CODE},
    {"JitCompilationDisabled", NO_CODE},
    {"NoDevice", "no card is visible"},
    {"InvalidDevice", "no card is visible"},
    {"StubLibrary", BAD_DRIVER},
    {"InitializationError", BAD_DRIVER},
    {"SystemDriverMismatch", BAD_DRIVER},
    {"CompatNotSupportedOnDevice", BAD_DRIVER},
    {"DevicesUnavailable", BUSY},
    {"DeviceAlreadyInUse", BUSY},
    {"DeviceNotLicensed", BUSY},
    {"SystemNotReady", BUSY},
    {"MpsConnectionFailed", BUSY},
    {"MpsRpcFailure", BUSY},
    {"MpsServerNotReady", BUSY},
    {"MpsMaxClientsReached", BUSY},
    {"MpsMaxConnectionsReached", BUSY},
    {"MpsClientTerminated", BUSY},
    {"ECCUncorrectable", BROKEN},
    {"NvlinkUncorrectable", BROKEN},
    {"OperatingSystem", "the system refused a call"},
    {"NotPermitted", "the system refused a call"},
    {"NotSupported", "this system does not support that"},
};

status cuda_error_explain(const char *name, const char *text, const char *action, reason *why) {
    static const char prefix[] = "cudaError";
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    if (strcmp(name, "MemoryAllocation") == 0)
        return FAIL(why, STATUS_NO_MEMORY, "CUDA ran out of memory while %s", action);
    for (size_t i = 0; i < COUNT_OF(of_the_machine); i++)
        if (strcmp(name, of_the_machine[i].name) == 0)
            return FAIL(why, STATUS_UNAVAILABLE, "no usable GPU: %s (while %s: %s)",
                        of_the_machine[i].cause, action, text);
    return FAIL(why, STATUS_FAULT, "CUDA failed while %s: %s", action, text);
}

status cuda_card_check(unsigned card, unsigned visible, reason *why) {
    return card < visible
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "there is no card %u: CUDA sees %u, numbered from 0",
                      card, visible);
}
