/* A group's own grader: a program that reads its children's results and prints the group's. */
#pragma once

#include "engine/judge/scoreboard.h"

/* Runs those that the scoreboard waits for, unless another thread is at it. */
void graders_run(struct scoreboard *scoreboard, struct caller *caller);
