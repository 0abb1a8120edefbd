// Another name by which suites include the framework.
#include "igloo_alt.h"
