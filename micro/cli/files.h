// Folders and text files, for the commands that keep work on disk.
#pragma once

#include "base/status.h"
#include "harness/text.h"

// Makes the folder and those above it.
status make_folders(const char *path, reason *why);
// `pattern` is a glob within the folder, whose own name is taken literally.
text_list matching_paths(const char *folder, const char *pattern);
// Empty if the file cannot be read.
text_list read_lines(const char *path);
