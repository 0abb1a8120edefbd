libsquashbox_a_SOURCES += \
	engine/problems/compile.c \
	engine/problems/compile.h \
	engine/problems/generate/answers.c \
	engine/problems/generate/generator_run.c \
	engine/problems/generate/generator_run.h \
	engine/problems/generate/generators.c \
	engine/problems/generate/making.c \
	engine/problems/generate/making.h \
	engine/problems/generate/side_by_side.c \
	engine/problems/generate/side_by_side.h
