// Tells the parent what cases there are, so that it never loads a user's library itself.
#pragma once

// Writes JSON to DESCRIPTION_FD: the worker's "sources", and "cases" or else an "error".
// `libraries` ends with NULL. Gives the exit status.
int describe_cases(char **libraries);
