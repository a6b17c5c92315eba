// Spares an allocator the gigabytes of zeros that it would write to clear or copy a vast block.
#pragma once

// From here on, libraries' vast calls of memcpy, memmove and memset pass over the pages that were
// never touched. The results are the same.
void sparse_take_over(void);
