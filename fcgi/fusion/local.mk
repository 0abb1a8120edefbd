libsquashbox_a_SOURCES += \
	fcgi/fusion/routes.c
