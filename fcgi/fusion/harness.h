/* The files of harness/, which run inside boxes. The build turns each into an array. */
#pragma once

#include "lib/buffer.h"

extern const struct bytes harness_CompareLogic, harness_cruxeval, harness_custom_extract,
	harness_guard, harness_jupyter_driver, harness_mhpp_metrics, harness_palmath;
