bin_PROGRAMS += squashbox
squashbox_LDADD = $(LDADD) $(CURL_LIBS)

squashbox_SOURCES = \
	cli/builder.c \
	cli/builder.h \
	cli/cli.h \
	cli/delegate.c \
	cli/delegate.h \
	cli/fingerprint.c \
	cli/fingerprint.h \
	cli/info.c \
	cli/install.c \
	cli/local.c \
	cli/local.h \
	cli/main.c \
	cli/preload.c \
	cli/preload.h \
	cli/progress.c \
	cli/progress.h \
	cli/recipe.c \
	cli/recipe.h \
	cli/samples.c \
	cli/samples.h \
	cli/script.c \
	cli/script.h \
	cli/table.c \
	cli/table.h \
	cli/terminal.c \
	cli/terminal.h \
	cli/workspace.c \
	cli/workspace.h
