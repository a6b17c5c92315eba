// Folders and text files.
#pragma once

#include "base/status.h"
#include "os/text.h"

// Makes the folder and those above it.
status make_folders(const char *path, reason *why);
bool same_file(const char *a, const char *b);
// Its size and when it was last written, to tell a change to a file that is too large to hash. ""
// if it is not there.
const char *file_stamp(const char *path);
// With all that is in it.
void remove_folder(const char *path);
// `pattern` is a glob within the folder, whose own name is taken literally.
text_list matching_paths(const char *folder, const char *pattern);
// Empty if the file cannot be read.
text_list read_lines(const char *path);
// The same for pieces that end with another byte.
text_list read_pieces(const char *path, char separator);
// "" if the file cannot be read.
const char *read_first_line(const char *path);
// The value on the first line of the form "name : value", or "".
const char *read_field(const char *path, const char *name);
