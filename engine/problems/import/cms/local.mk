libsquashbox_a_SOURCES += \
	engine/problems/import/cms/cms.c \
	engine/problems/import/cms/cms.h \
	engine/problems/import/cms/programs.c \
	engine/problems/import/cms/scoring.c \
	engine/problems/import/cms/sol.c \
	engine/problems/import/cms/tests.c
