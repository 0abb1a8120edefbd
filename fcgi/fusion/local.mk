libsquashbox_a_SOURCES += \
	fcgi/fusion/body.c \
	fcgi/fusion/body.h \
	fcgi/fusion/fusion.h \
	fcgi/fusion/ids.c \
	fcgi/fusion/ids.h \
	fcgi/fusion/paths.c \
	fcgi/fusion/paths.h \
	fcgi/fusion/reply.c \
	fcgi/fusion/routes.c \
	fcgi/fusion/run.c \
	fcgi/fusion/run.h \
	fcgi/fusion/run_code.c
