libsquashbox_a_SOURCES += \
	mounts/loop.c \
	mounts/loop.h \
	mounts/table.c \
	mounts/table.h
