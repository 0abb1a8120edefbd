/* Bytes that stay in a file, for what may be too large for the worker's memory. Wherever a range
 * stands beside a `struct bytes`, it takes their place if it is set. */
#pragma once

#include "lib/files.h"

struct file_range {
	bool is_set;
	int file; /* borrowed; it must not change */
	int64_t offset, size;
};

static inline int64_t range_size_or(struct file_range range, struct bytes bytes)
{
	return range.is_set ? range.size : (int64_t)bytes.size;
}

/* Returns -1 with errno set. */
[[nodiscard]] static inline int range_write_or(int to, struct file_range range, struct bytes bytes)
{
	return range.is_set ? copy_range(to, range.file, range.offset, range.size)
			    : write_all(to, bytes.data, bytes.size);
}
