// The worker's loop.
#pragma once

// Obeys the parent until it is told to quit, and gives the exit status. `words` are the program's
// own, with which it may start again. `library` holds the case, or is NULL if that is registered.
int serve(char **words, const char *library);
