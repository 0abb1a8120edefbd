// A test framework with the interface of Igloo, as Codewars has it.
#pragma once

// Suites lean on these without including them.
#include <algorithm>
#include <iostream>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <sstream>
#include <stack>
#include <vector>

#include "../snowhouse/snowhouse.h"
#include "macros.h"
#include "runner.h"

namespace igloo
{
using namespace snowhouse;
}
