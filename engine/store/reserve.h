/* Disk space that the store holds back in a file of its folder, so that the jobs which it has
 * accepted can still end when something else fills the disk. */
#pragma once

#include "lib/error.h"

/* Fails with ERROR_NO_SPACE unless the reserve is whole, and as much again is free. */
[[nodiscard]] int reserve_ensure(int dir, struct error *err);
void reserve_release(int dir);
/* SQLite takes some of a full disk's failures for faults of other kinds. This renames them. */
void reserve_explain(int dir, struct error *err);
