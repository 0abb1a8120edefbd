libsquashbox_a_SOURCES += \
	engine/judge/attempt.c \
	engine/judge/attempt.h \
	engine/judge/checker.c \
	engine/judge/checker.h \
	engine/judge/compare.c \
	engine/judge/compare.h \
	engine/judge/decimal.c \
	engine/judge/decimal.h \
	engine/judge/interact.c \
	engine/judge/interact.h \
	engine/judge/judge.c \
	engine/judge/judge.h \
	engine/judge/ledger.c \
	engine/judge/ledger.h \
	engine/judge/test.c \
	engine/judge/test.h

check_PROGRAMS += tests/unit/test_compare
