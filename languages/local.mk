libsquashbox_a_SOURCES += \
	languages/catalog.c \
	languages/catalog.h \
	languages/manifest.c \
	languages/manifest.h \
	languages/version.c \
	languages/version.h
