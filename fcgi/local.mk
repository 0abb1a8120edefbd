bin_PROGRAMS += squashbox-fcgi
squashbox_fcgi_SOURCES = fcgi/main.c
squashbox_fcgi_LDADD = $(LDADD) $(FCGI_LIBS)

libsquashbox_a_SOURCES += \
	fcgi/access.c \
	fcgi/access.h \
	fcgi/http.c \
	fcgi/http.h \
	fcgi/native/errors.c \
	fcgi/native/events.c \
	fcgi/native/events.h \
	fcgi/native/execute.c \
	fcgi/native/judging.c \
	fcgi/native/judging.h \
	fcgi/native/metrics.c \
	fcgi/native/native.h \
	fcgi/native/program.c \
	fcgi/native/program.h \
	fcgi/native/reader.c \
	fcgi/native/reader.h \
	fcgi/native/reply.c \
	fcgi/native/reply.h \
	fcgi/native/request.c \
	fcgi/native/request.h \
	fcgi/native/routes.c \
	fcgi/native/system.c \
	fcgi/routes.c \
	fcgi/routes.h \
	fcgi/server.c \
	fcgi/server.h
