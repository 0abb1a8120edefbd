/* GCC 14's table of the source ranges that do not fit in a number. Loading a precompiled header
 * hashes all of its entries again, only so that a range that recurs can share one. That is a sixth
 * of a small compile. So the header is saved with a count that hides them, and the count is put
 * right after the loading. GCC's own headers take long to install, so the layout is repeated here,
 * and instantiate.c checks it. */
#pragma once

/* The first entries are left unused, for what GCC adds while the others are hidden. */
#define SPARE_ENTRIES 65536

struct range {
	unsigned start, finish;
};

/* No real range ends before it starts. */
#define SPARE_RANGE ((struct range){ 1, 0 })

struct entry {
	unsigned location;
	struct range range;
	void *block;
	unsigned discriminator; /* in the first spare entry, the true count */
};

struct line_maps {
	char others[96];
	unsigned count, allocated;
	struct entry *entries;
};

extern struct line_maps *line_table;
