/* Choosing the stages whose runtime is started ahead; see docs/internals/head-start.md. */
#pragma once

#include "engine/stage/stage.h"

/* Fills in `request` if the stage may have a head start. Returns the sealed command of the next
 * one, or -1 if none is to be begun. */
[[nodiscard]] int head_start_ask(const struct caller *caller, const struct stage *stage,
				 struct request *request);
/* After one was of no use. Its like must be wanted twice more before another is begun. */
void head_start_forget(struct engine *engine, const struct head_start_request *request);
