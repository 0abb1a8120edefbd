// What comes before a kata if it does not compile with all of the standard library in scope: the
// framework, and the headers that came along with it in the library that katas were written for.
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <stdexcept>
#include <utility>

#include <igloo/igloo_alt.h>

using namespace igloo;
