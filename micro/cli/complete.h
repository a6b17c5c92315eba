// For a shell's completion. Printing nothing leaves it to the names of files.
#pragma once

// Prints the words that could end a command line. `words` follow the program's name, and the last
// is the one being typed. Gives the exit status.
int complete(int count, char **words);
