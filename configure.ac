AC_PREREQ([2.69])
AC_INIT([dcbxd], [0.3.0])
AC_CONFIG_SRCDIR([src/dcbxd/main.c])
AC_CONFIG_AUX_DIR([.autotools])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_SYS_LARGEFILE
AC_CONFIG_HEADERS([autoconf.h])

PKG_CHECK_MODULES([EVENT], [libevent_core >= 2.1])
PKG_CHECK_MODULES([NL], [libnl-3.0 >= 3.4 libnl-genl-3.0])
PKG_CHECK_MODULES([CONFUSE], [libconfuse >= 3.3])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([CAPNG], [libcap-ng])
PKG_CHECK_MODULES([SECCOMP], [libseccomp >= 2.4])
PKG_CHECK_MODULES([PCAP], [libpcap >= 1.9.1])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([YAML], [yaml-0.1])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
	[AC_MSG_WARN([cmocka is missing, so "make check" cannot run the unit tests])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], AS_HELP_STRING([--enable-werror], [make warnings errors]))
AC_ARG_ENABLE([sanitizers], AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan]))
AC_ARG_ENABLE([fuzzers], AS_HELP_STRING([--enable-fuzzers], [build the libFuzzer targets; needs clang]))

# Callbacks ignore arguments and tables leave fields zero, so two of -Wextra's warnings are off.
WARN_CFLAGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes"
WARN_CFLAGS="$WARN_CFLAGS -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings"
WARN_CFLAGS="$WARN_CFLAGS -Wno-sign-conversion -Wno-unused-parameter -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

# Each is used if the toolchain takes it without complaint. Fortified calls would hide from ASan.
for flag in "-fPIE -pie" -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection \
	-fcf-protection -Wl,-z,relro,-z,now -Wl,--as-needed; do
	saved_CFLAGS=$CFLAGS
	CFLAGS="$CFLAGS -Werror $flag"
	AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <string.h>
		int main(void) { return 0; }]])],
		[AS_CASE([$flag$enable_sanitizers],
			[-fPIE*], [HARDEN_CFLAGS="$HARDEN_CFLAGS -fPIE" HARDEN_LDFLAGS="$HARDEN_LDFLAGS -pie"],
			[-Wl,*], [HARDEN_LDFLAGS="$HARDEN_LDFLAGS $flag"],
			[-D_FORTIFY*yes], [],
			[HARDEN_CFLAGS="$HARDEN_CFLAGS $flag"])])
	CFLAGS=$saved_CFLAGS
done
AC_SUBST([HARDEN_CFLAGS])
AC_SUBST([HARDEN_LDFLAGS])

AS_IF([test "$enable_sanitizers" = yes],
	[SANITIZE_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AS_IF([test "$enable_fuzzers" = yes], [SANITIZE_FLAGS="$SANITIZE_FLAGS -fsanitize=fuzzer-no-link"])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])
AC_SUBST([SANITIZE_FLAGS])

# Whatever the prefix: that is where the unit's RuntimeDirectory is, and a reboot empties it.
# Autoconf 2.69 as released does not know the variable.
AS_CASE([$runstatedir], ['' | '${localstatedir}/run'], [runstatedir=/run])
AC_SUBST([runstatedir])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
