# Installing.

.PHONY: install install-lib

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

FILL = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
	-e 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(LIB_LIBS)|'

install-lib: lib ## Install only the library, under DESTDIR and PREFIX
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/migrad' include/migrad/*.h
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(BUILD)/libmigrad.a
	install -m 755 $(BUILD)/libmigrad.so '$(DESTDIR)$(LIBDIR)/libmigrad.so.$(VERSION)'
	ln -sf libmigrad.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libmigrad.so'
	$(FILL) libmigrad.pc.in | install -D -m 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/libmigrad.pc'

install: install-lib tool ## Install the library and the tool
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(BUILD)/migrad
	install -D -t '$(DESTDIR)$(PREFIX)/libexec/migrad' $(MODULES)
