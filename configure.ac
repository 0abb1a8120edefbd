AC_INIT([Squashbox], [0.1.0], [], [squashbox])
AC_CONFIG_SRCDIR([sandbox/launcher.c])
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

# SQUASHBOX_LIBRARY(VARIABLE, pkg-config module, Debian package)
AC_DEFUN([SQUASHBOX_LIBRARY],
	[PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 is missing; install the package $3])])
	LIBRARY_CFLAGS="$LIBRARY_CFLAGS $$1_CFLAGS"])
SQUASHBOX_LIBRARY([FCGI], [fcgi], [libfcgi-dev])
SQUASHBOX_LIBRARY([JSONC], [json-c >= 0.16], [libjson-c-dev])
SQUASHBOX_LIBRARY([SECCOMP], [libseccomp >= 2.5.4], [libseccomp-dev])
SQUASHBOX_LIBRARY([CAP], [libcap >= 2.66], [libcap-dev])
SQUASHBOX_LIBRARY([MOUNT], [mount], [libmount-dev])
SQUASHBOX_LIBRARY([SODIUM], [libsodium], [libsodium-dev])
SQUASHBOX_LIBRARY([INIH], [inih], [libinih-dev])
SQUASHBOX_LIBRARY([CURL], [libcurl], [libcurl4-openssl-dev])
SQUASHBOX_LIBRARY([ZLIB], [zlib], [zlib1g-dev])
SQUASHBOX_LIBRARY([PCRE2], [libpcre2-8], [libpcre2-dev])
AC_SUBST([LIBRARY_CFLAGS])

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
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
	[OWN_CFLAGS="$OWN_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"],
	[OWN_CFLAGS="$OWN_CFLAGS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3"])
AC_SUBST([OWN_CFLAGS])
AC_SUBST([OWN_LDFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
