#include "fcgi/routes.h"

const struct route piston_routes[] = {
	{ 0 },
};
