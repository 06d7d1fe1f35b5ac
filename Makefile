# Short names for CMake and CTest. Unlike them, it installs what is missing.
LEVEL ?= standard
JOBS ?= $(shell nproc)
WERROR ?= $(if $(CI),ON,OFF)
MAKEFLAGS += --no-print-directory
.NOTPARALLEL:

configure = cmake --preset $(1) --log-level=WARNING -DFPASSAY_WERROR=$(WERROR)
build = $(configure) && cmake --build --preset $(1) -j $(JOBS)

.PHONY: all program dependencies test test-sanitize test-slow conformance bench lint clean

all: dependencies
	$(call build,release)

program: dependencies
	$(call build,release) --target fpassay

dependencies:
	@sh cmake/install-dependencies.sh build

test: all
	ctest --preset release -j $(JOBS)

test-sanitize: dependencies
	$(call build,sanitize)
	ctest --preset sanitize -j $(JOBS)

test-slow: all
	ctest --preset slow -j $(JOBS)

conformance: program
	build/fpassay check --level $(LEVEL)

bench: program
	build/fpassay bench

lint: dependencies
	@sh cmake/install-dependencies.sh lint
	$(call configure,release)
	JOBS=$(JOBS) sh cmake/lint.sh

clean:
	rm -rf build
