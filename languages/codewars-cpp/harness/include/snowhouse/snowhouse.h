// Assertions with the interface of Snowhouse, as Codewars has it.
#pragma once

#include "assertions.h"
#include "constraints.h"
#include "fluent.h"
