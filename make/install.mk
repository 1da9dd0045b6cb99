# `make install` takes PREFIX and DESTDIR. `make deb` and `make dist` leave a package and an archive in $(BUILD).
PREFIX ?= /usr/local
INTO = $(DESTDIR)$(PREFIX)
SHELL_HELP := $(addprefix $(BUILD)/packaging/vsmsim.,1 bash zsh)
DIST_NAME := vsmsim-$(VERSION)-linux-$(shell uname -m)
DEB = $(BUILD)/vsmsim_$(VERSION)_$(shell dpkg --print-architecture).deb
# Git's ignored files, such as a run's stats, stay out.
INSTALLED_DATA = $(shell find traces schemas examples -type f \( ! -name '*.stats.*' -o -path 'traces/golden/*' \))
INSTALLED_DOCS = $(wildcard README.md CHANGELOG.md LICENSE) $(shell find docs -type f)

.PHONY: install uninstall deb dist
# Built with the program, so that `sudo make install` has nothing to compile.
all: $(SHELL_HELP) recorder

$(SHELL_HELP): $(BUILD)/%: % $(BUILD)/generate
	mkdir -p $(@D)
	$(BUILD)/generate $< > $@.out
	sed 's/@VERSION@/$(VERSION)/' $@.out > $@

install: all install-recorder
	install -D $(BUILD)/vsmsim "$(INTO)/bin/vsmsim"
	install -D -m 644 $(BUILD)/packaging/vsmsim.1 "$(INTO)/share/man/man1/vsmsim.1"
	install -D -m 644 $(BUILD)/packaging/vsmsim.bash "$(INTO)/share/bash-completion/completions/vsmsim"
	install -D -m 644 $(BUILD)/packaging/vsmsim.zsh "$(INTO)/share/zsh/site-functions/_vsmsim"
	for file in $(INSTALLED_DATA); do install -D -m 644 $$file "$(INTO)/share/vsmsim/$$file" || exit; done
	for file in $(INSTALLED_DOCS); do install -D -m 644 $$file "$(INTO)/share/doc/vsmsim/$$file" || exit; done
	$(if $(DYGRAPHS_LICENSE),install -D -m 644 $(DYGRAPHS_LICENSE) "$(INTO)/share/doc/vsmsim/libraries/dygraphs.txt")
	$(call say,INSTALL,$(INTO))

uninstall:
	cd "$(INTO)" && rm -rf bin/vsmsim share/man/man1/vsmsim.1 share/bash-completion/completions/vsmsim \
	    share/zsh/site-functions/_vsmsim share/vsmsim share/doc/vsmsim $(RECORDER_FILES)

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) -s install DESTDIR=$(BUILD)/deb PREFIX=/usr
	packaging/build-deb $(BUILD)/deb $(VERSION) $(DEB)
	$(call say,DEB,$(DEB))

# RPATH, unlike the newer RUNPATH, also serves the libraries that libraries load.
$(BUILD)/vsmsim-relocatable: $(BUILD)/release/src/cli/main.c.o $(BUILD)/release/libvsmsim.a
	$(LINK) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/vsmsim'

dist: all $(BUILD)/vsmsim-relocatable
	rm -rf $(BUILD)/dist
	$(MAKE) -s install DESTDIR=$(BUILD)/dist PREFIX=/$(DIST_NAME)
	install $(BUILD)/vsmsim-relocatable $(BUILD)/dist/$(DIST_NAME)/bin/vsmsim
	packaging/build-archive $(BUILD)/dist/$(DIST_NAME) $(BUILD)/$(DIST_NAME).tar.gz
	$(call say,ARCHIVE,$(BUILD)/$(DIST_NAME).tar.gz)
