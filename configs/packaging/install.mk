# Installation and packages. The program finds its profiles beside itself, in ../share/cirepro.
ROOT = $(DESTDIR)$(PREFIX)
ZSH_COMPLETIONS ?= share/zsh/site-functions

# Each is SOURCE:DESTINATION.
INSTALLED_DATA = \
	$(foreach file,$(wildcard configs/*.yaml configs/profiles/*.yaml),$(file):$(file:configs/%=share/cirepro/%)) \
	$(foreach page,$(wildcard man/*),$(page):share/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
	configs/packaging/changelog:share/doc/cirepro/changelog \
	configs/packaging/cirepro.bash:share/bash-completion/completions/cirepro \
	configs/packaging/cirepro.zsh:$(ZSH_COMPLETIONS)/_cirepro

install: all
	$(call STEP,install,cirepro and its manual)
	install -D $(BUILD)/cirepro "$(ROOT)/bin/cirepro"
	set -e; for pair in $(INSTALLED_DATA); do install -D -m 644 "$${pair%:*}" "$(ROOT)/$${pair#*:}"; done

uninstall:
	$(call STEP,remove,cirepro and its manual)
	rm -f "$(ROOT)/bin/cirepro"
	for pair in $(INSTALLED_DATA); do rm -f "$(ROOT)/$${pair#*:}"; done
	rmdir "$(ROOT)/share/cirepro/profiles" "$(ROOT)/share/cirepro" "$(ROOT)/share/doc/cirepro" 2>/dev/null || true

DEB = $(BUILD)/deb

deb: all
	$(call STEP,package,$(BUILD)/cirepro_$(VERSION)_*.deb)
	rm -rf $(DEB)
	$(MAKE) install DESTDIR=$(DEB)/debian/tmp PREFIX=/usr ZSH_COMPLETIONS=share/zsh/vendor-completions
	strip $(DEB)/debian/tmp/usr/bin/cirepro
	gzip -9n $(DEB)/debian/tmp/usr/share/man/*/*
	install -d $(DEB)/debian/tmp/DEBIAN
	cp configs/packaging/control configs/packaging/changelog $(DEB)/debian
	cd $(DEB) && dpkg-shlibdeps debian/tmp/usr/bin/cirepro && dpkg-gencontrol
	dpkg-deb --root-owner-group --build $(DEB)/debian/tmp $(BUILD)

dist:
	$(call STEP,archive,$(BUILD)/cirepro-$(VERSION).tar.gz)
	@mkdir -p $(BUILD)
	git archive --prefix=cirepro-$(VERSION)/ --output=$(BUILD)/cirepro-$(VERSION).tar.gz HEAD

.PHONY: install uninstall deb dist
