libsquashbox_a_SOURCES += \
	engine/problems/import/kattis/data.c \
	engine/problems/import/kattis/domjudge.c \
	engine/problems/import/kattis/expectations.c \
	engine/problems/import/kattis/files.c \
	engine/problems/import/kattis/groups.c \
	engine/problems/import/kattis/kattis.c \
	engine/problems/import/kattis/kattis.h \
	engine/problems/import/kattis/legacy_groups.c \
	engine/problems/import/kattis/programs.c \
	engine/problems/import/kattis/submissions.c \
	engine/problems/import/kattis/validators.c
