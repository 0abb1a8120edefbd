libsquashbox_a_SOURCES += \
	engine/problems/import/polygon/groups.c \
	engine/problems/import/polygon/includes.c \
	engine/problems/import/polygon/polygon.c \
	engine/problems/import/polygon/polygon.h \
	engine/problems/import/polygon/programs.c \
	engine/problems/import/polygon/solutions.c \
	engine/problems/import/polygon/testset.c
