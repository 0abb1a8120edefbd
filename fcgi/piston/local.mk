libsquashbox_a_SOURCES += \
	fcgi/piston/execute.c \
	fcgi/piston/files.c \
	fcgi/piston/files.h \
	fcgi/piston/piston.h \
	fcgi/piston/profile.c \
	fcgi/piston/profile.h \
	fcgi/piston/reply.c \
	fcgi/piston/reply.h \
	fcgi/piston/request.c \
	fcgi/piston/request.h \
	fcgi/piston/requirements.c \
	fcgi/piston/requirements.h \
	fcgi/piston/requirements_parse.c \
	fcgi/piston/routes.c \
	fcgi/piston/runtimes.c \
	fcgi/piston/session.c \
	fcgi/piston/session_job.c \
	fcgi/piston/session_job.h

check_PROGRAMS += tests/unit/test_requirements tests/unit/test_sessions

# The installer is built into the program as a list of bytes, so it suits every Python bundle.
fcgi/piston/install_py.c: fcgi/piston/install.py
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $< >$@.bytes && { \
		echo '#include "fcgi/piston/requirements.h"'; \
		echo 'static const unsigned char source[] = {'; \
		sed 's/[0-9][0-9]*/&,/g' $@.bytes; \
		echo '};'; \
		echo 'const struct bytes requirements_installer = { (const char *)source, sizeof source };'; \
	} >$@.new && rm $@.bytes && mv $@.new $@

nodist_libsquashbox_a_SOURCES = fcgi/piston/install_py.c
EXTRA_DIST += fcgi/piston/install.py
DISTCLEANFILES = fcgi/piston/install_py.c
