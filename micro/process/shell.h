// Command lines as people type them.
#pragma once

#include "process/process.h"

// Whether it is only a program and plain words, which need no shell.
bool shell_is_needless(const char *command);

// Each stretch of it that could be a file's name. Nothing is expanded.
text_list shell_words(const char *command);

bool shell_is_variable(const char *name);

process_spec shell_process(const char *command, bool through_shell);
// The same for one that runs in `folder`, which may be NULL.
process_spec shell_process_in(const char *command, bool through_shell, const char *folder);
// The command as it would be written outside that folder, as far as its program's path goes.
const char *shell_anchored(const char *command, const char *folder);

// The path of the program that it starts with, or NULL if that takes a shell to tell. The one
// variable that is expanded is `name`, to `value`.
const char *shell_program(const char *command, const char *name, const char *value);
