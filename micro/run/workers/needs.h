// What a case says that it needs, asked without building its input.
#pragma once

#include "run/case_run.h"

case_needs worker_ask_needs(case_run *run);
