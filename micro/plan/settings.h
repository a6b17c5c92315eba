// Checks the values that users give to parameters and switches.
#pragma once

#include "base/status.h"
#include "worker/option.h"

// What the option takes, such as "auto, or 4 to 22".
char *option_range(const assay_option *option);
status option_validate(const assay_option *option, const char *text, reason *why);

// Replaces an earlier value of that name.
status settings_put(settings *list, const char *name, const char *value, reason *why);

// Splits NAME=VALUE.
status split_assignment(char **name, const char **value, const char *written, reason *why);
