/* Joins the list in http/routes.def to the dialects' handlers. */
#pragma once

#include "fcgi/http/routes.h"

extern const struct route_table route_table;
extern const struct stored_dialects stored_dialects;
