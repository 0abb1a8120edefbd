libsquashbox_a_SOURCES += \
	fcgi/piston/routes.c
