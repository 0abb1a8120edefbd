AM_CPPFLAGS = -D_GNU_SOURCE $(LIBRARY_CFLAGS)
AM_CFLAGS = $(OWN_CFLAGS)
AM_LDFLAGS = $(OWN_LDFLAGS)
ARFLAGS = cr

# Each folder's local.mk adds to these.
bin_PROGRAMS =
noinst_LIBRARIES = libsquashbox.a
libsquashbox_a_SOURCES =
EXTRA_DIST = CONTRIBUTING.md LICENSE README.md SECURITY.md .clang-format .clang-tidy pyproject.toml
LDADD = libsquashbox.a $(JSONC_LIBS) $(SECCOMP_LIBS) $(CAP_LIBS) $(MOUNT_LIBS) $(SODIUM_LIBS) \
	$(INIH_LIBS) $(ZLIB_LIBS) $(PCRE2_LIBS) $(SQLITE_LIBS) $(YAML_LIBS) $(EXPAT_LIBS) -lm

check_PROGRAMS =
embedded_files =

include tests/local.mk
include tests/unit/local.mk
include lib/local.mk
include mounts/local.mk
include sandbox/local.mk
include languages/local.mk
include engine/local.mk
include engine/problems/import/local.mk
include engine/problems/import/cms/local.mk
include engine/problems/import/kattis/local.mk
include engine/problems/import/polygon/local.mk
include engine/problems/generate/local.mk
include engine/problems/verify/local.mk
include fcgi/local.mk
include cli/local.mk
include packaging/local.mk
include web/libraries/local.mk

# Files that run inside boxes are built into the programs, so they suit every version of a bundle.
# So is the store's schema.
embedded.c: lib/embed.sh $(embedded_files)
	$(AM_V_GEN)$(SHELL) $^ >$@.new && mv $@.new $@

nodist_libsquashbox_a_SOURCES = embedded.c
EXTRA_DIST += lib/embed.sh $(embedded_files)
DISTCLEANFILES = embedded.c

# These folders are installed and distributed whole, so that a new recipe needs no entry here.
data_folders = languages nginx caddy web
dist_folders = $(data_folders) docs tests packaging
list_files = cd $(srcdir) && find $(1) -name '.*_cache' -prune -o -name __pycache__ -prune -o \
	-name .deps -prune -o -type f ! -name '*.o' ! -name .dirstamp $(2) -print0
copy_files = tar --null --files-from=- --create | \
	tar --extract --no-same-owner --no-overwrite-dir --directory
not_source = ! -path 'languages/catalog/*' ! -path languages/local.mk ! -path 'web/libraries/*'

# The page's libraries are in the same folder, so under `make -j` they go first.
install-data-local: install-pagelibrariesDATA
	$(MKDIR_P) '$(DESTDIR)$(pkgdatadir)'
	to=$$(realpath '$(DESTDIR)$(pkgdatadir)') && \
		$(call list_files,$(data_folders),$(not_source)) | $(copy_files) "$$to" && \
		chmod -R u+w,go-w,a+rX "$$to"

uninstall-local: uninstall-pagelibrariesDATA
	rm -rf '$(DESTDIR)$(pkgdatadir)'

dist-hook:
	chmod -R u+w '$(distdir)'
	to=$$(realpath '$(distdir)') && $(call list_files,$(dist_folders)) | $(copy_files) "$$to"

# The programs find those folders through this link when they run from the build tree.
all-local:
	$(AM_V_at)test -L source || $(LN_S) '$(srcdir)' source

CLEANFILES = source
