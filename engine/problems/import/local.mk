libsquashbox_a_SOURCES += \
	engine/problems/import/import.c \
	engine/problems/import/import.h \
	engine/problems/import/importer.c \
	engine/problems/import/importer.h \
	engine/problems/import/leftovers.c \
	engine/problems/import/plain.c \
	engine/problems/import/program.c \
	engine/problems/package/archive.c \
	engine/problems/package/entries.c \
	engine/problems/package/entries.h \
	engine/problems/package/find.c \
	engine/problems/package/folder.c \
	engine/problems/package/links.c \
	engine/problems/package/open.c \
	engine/problems/package/package.h \
	engine/problems/package/read.c \
	engine/problems/package/source.c \
	engine/problems/package/source.h \
	engine/problems/package/xml.c \
	engine/problems/package/xml.h \
	engine/problems/package/yaml.c \
	engine/problems/package/yaml.h \
	engine/problems/package/yaml_fields.c

check_PROGRAMS += tests/unit/test_package
