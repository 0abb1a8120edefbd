libsquashbox_a_SOURCES += \
	engine/admission.c \
	engine/admission.h \
	engine/build.c \
	engine/build.h \
	engine/cache.c \
	engine/cache.h \
	engine/command.c \
	engine/command.h \
	engine/engine.c \
	engine/engine.h \
	engine/job.c \
	engine/job.h \
	engine/layer.c \
	engine/layer.h \
	engine/limits.c \
	engine/limits.h \
	engine/metrics.c \
	engine/metrics.h \
	engine/parcel.c \
	engine/parcel.h \
	engine/program.c \
	engine/program.h \
	engine/queue.c \
	engine/queue.h \
	engine/record.c \
	engine/record.h \
	engine/result.c \
	engine/result.h \
	engine/session.c \
	engine/session.h \
	engine/session_calls.c \
	engine/session_log.c \
	engine/session_log.h \
	engine/session_table.c \
	engine/session_table.h \
	engine/stage.h \
	engine/stage_run.c \
	engine/stage_start.c \
	engine/tunnel.c \
	engine/tunnel.h \
	engine/warm.c \
	engine/warm.h

check_PROGRAMS += tests/unit/test_pace
