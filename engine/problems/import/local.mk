libsquashbox_a_SOURCES += \
	engine/problems/import/choose.c \
	engine/problems/import/dmoj/cases.c \
	engine/problems/import/dmoj/checking.c \
	engine/problems/import/dmoj/dmoj.c \
	engine/problems/import/dmoj/dmoj.h \
	engine/problems/import/dmoj/names.c \
	engine/problems/import/dmoj/programs.c \
	engine/problems/import/hydro/hydro.c \
	engine/problems/import/hydro/hydro.h \
	engine/problems/import/hydro/names.c \
	engine/problems/import/hydro/programs.c \
	engine/problems/import/hydro/subtasks.c \
	engine/problems/import/import.h \
	engine/problems/import/importer.c \
	engine/problems/import/importer.h \
	engine/problems/import/leftovers.c \
	engine/problems/import/pattern.c \
	engine/problems/import/pattern.h \
	engine/problems/import/plain.c \
	engine/problems/import/program.c \
	engine/problems/import/qduoj.c \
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

embedded_files += engine/problems/import/dmoj/dmoj_bridge.py
