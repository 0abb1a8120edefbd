#include "fcgi/routes.h"

const struct route fusion_routes[] = {
	{ 0 },
};
