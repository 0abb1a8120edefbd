libsquashbox_a_SOURCES += \
	engine/problems/verify/expect.c \
	engine/problems/verify/expect.h \
	engine/problems/verify/time_limit.c \
	engine/problems/verify/trial.c \
	engine/problems/verify/trial.h
