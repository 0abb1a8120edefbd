AC_INIT([Squashbox], [0.1.0], [], [squashbox])
AC_CONFIG_SRCDIR([sandbox/launcher/launcher.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; install the package pkg-config])])
PKG_PROG_PKG_CONFIG

AC_CHECK_SIZEOF([void *])
AS_IF([test "$ac_cv_sizeof_void_p" != 8], [AC_MSG_ERROR([Squashbox needs a 64-bit system])])

AC_CHECK_FUNC([close_range], [], [AC_MSG_ERROR([found $(getconf GNU_LIBC_VERSION || echo another C library), but glibc 2.34 or later is needed])])

# SQUASHBOX_LIBRARY(VARIABLE, pkg-config module, oldest version, Debian's package, Fedora's)
AC_DEFUN([SQUASHBOX_LIBRARY],
	[PKG_CHECK_MODULES([$1], [$2 >= $3], [],
		[AS_IF([found=$($PKG_CONFIG --modversion $2 2>/dev/null)],
			[AC_MSG_ERROR([found $2 $found, but $3 or later is needed])],
			[AC_MSG_ERROR([$2 is missing; install the package $4 (Debian, Ubuntu) or $5 (Fedora, RHEL)])])])
	LIBRARY_CFLAGS="$LIBRARY_CFLAGS $$1_CFLAGS"])
SQUASHBOX_LIBRARY([FCGI], [fcgi], [0], [libfcgi-dev], [fcgi-devel])
SQUASHBOX_LIBRARY([JSONC], [json-c], [0.14], [libjson-c-dev], [json-c-devel])
# An older one has no name for mount_setattr or close_range, so the filter would refuse them.
SQUASHBOX_LIBRARY([SECCOMP], [libseccomp], [2.5.2], [libseccomp-dev], [libseccomp-devel])
SQUASHBOX_LIBRARY([CAP], [libcap], [2.44], [libcap-dev], [libcap-devel])
SQUASHBOX_LIBRARY([MOUNT], [mount], [0], [libmount-dev], [libmount-devel])
SQUASHBOX_LIBRARY([SODIUM], [libsodium], [0], [libsodium-dev], [libsodium-devel])
SQUASHBOX_LIBRARY([INIH], [inih], [0], [libinih-dev], [inih-devel])
SQUASHBOX_LIBRARY([CURL], [libcurl], [0], [libcurl4-openssl-dev], [libcurl-devel])
SQUASHBOX_LIBRARY([ZLIB], [zlib], [0], [zlib1g-dev], [zlib-devel])
SQUASHBOX_LIBRARY([PCRE2], [libpcre2-8], [0], [libpcre2-dev], [pcre2-devel])
SQUASHBOX_LIBRARY([SQLITE], [sqlite3], [3.34], [libsqlite3-dev], [sqlite-devel])
SQUASHBOX_LIBRARY([YAML], [yaml-0.1], [0.2], [libyaml-dev], [libyaml-devel])
SQUASHBOX_LIBRARY([EXPAT], [expat], [2.2], [libexpat1-dev], [expat-devel])
# Only its headers are used here: lib/unpack/libarchive.c loads the library when it is first needed.
SQUASHBOX_LIBRARY([LIBARCHIVE], [libarchive], [3.4], [libarchive-dev], [libarchive-devel])
AC_SUBST([LIBRARY_CFLAGS])

AC_ARG_ENABLE([page], [AS_HELP_STRING([--disable-page], [leave out the web page's libraries, which npm fetches])],
	[], [enable_page=$WITH_PAGE])
AC_ARG_VAR([WITH_PAGE], [no means --disable-page, also through quickstart, build-deb and the Dockerfile])
AC_ARG_VAR([NPM], [the npm that fetches the web page's libraries])
AC_CHECK_PROG([NPM], [npm], [npm])
AS_IF([test "$enable_page" != no && test -z "$NPM"],
	[AC_MSG_ERROR([npm is missing; install the package npm, or give --disable-page to build without the web page])])
AM_CONDITIONAL([PAGE], [test "$enable_page" != no])

# Only `make check` needs cmocka.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

# SQUASHBOX_FLAGS(VARIABLE, flags): appends each flag that the compiler and linker take.
AC_DEFUN([SQUASHBOX_FLAGS], [for flag in $2; do
	AC_MSG_CHECKING([whether $CC accepts $flag])
	saved_cflags=$CFLAGS
	CFLAGS="$CFLAGS -Werror $flag"
	AC_LINK_IFELSE([AC_LANG_PROGRAM()], [$1="$$1 $flag"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
	CFLAGS=$saved_cflags
done])
SQUASHBOX_FLAGS([OWN_CFLAGS], [-fPIE -fstack-protector-strong -fstack-clash-protection \
	-fcf-protection -mbranch-protection=standard])
SQUASHBOX_FLAGS([OWN_LDFLAGS], [-pie -Wl,-z,relro,-z,now,-z,noexecstack -Wl,--as-needed])
OWN_CFLAGS="-std=gnu2x -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wstrict-prototypes \
-Wmissing-prototypes $OWN_CFLAGS"

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [OWN_CFLAGS="$OWN_CFLAGS -Werror"])
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [return !__builtin_dynamic_object_size("", 0);])],
	[fortify_level=3], [fortify_level=2])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
	[OWN_CFLAGS="$OWN_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"],
	[OWN_CFLAGS="$OWN_CFLAGS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=$fortify_level"])
AC_SUBST([OWN_CFLAGS])
AC_SUBST([OWN_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
