PYTHON ?= python3
NEWEST_PYTHON := 3.15
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest $(PYTEST_FLAGS)

.PHONY: standalone standalone-linux standalone-windows test-standalone bench chaos fuzz storm soak bench-bounce run test test-boot test-image test-kernel test-lowest test-newest test-releases test-system test-windows lint

run: .venv/has-pygame
	$(BIN)/inputd demo

test: .venv/has-test
	$(PYTEST) -n auto --dist worksteal -m "not kernel and not system and not release"

# Only the files that hold such tests, since even collecting the rest is slow under emulation.
# There, pytest's own kind of traceback dies with SIGILL.
test-kernel: .venv/has-test
	tests/rig/precompile $(BIN)/python
	tests/rig/with-uinput $(PYTEST) --tb=native -m kernel $$(grep -rl --include='test_*.py' mark.kernel tests)

test-releases: .venv/has-test
	$(PYTEST) -n auto --dist worksteal -m release

test-system: .venv/has-test
	$(PYTEST) -n 3 --dist worksteal -m system

# Left out: what tests another language or program, and long searches of pure arithmetic.
PORTABLE := -n auto --dist worksteal -m "not kernel and not system and not release" \
	-k "not csharp and not tree-c-on and not [c] and not [c-" \
	$(addprefix --ignore=tests/,benchmarks clients/c docker end_to_end/test_install.py \
		network/test_strangers.py server/test_sync.py \
		core/test_clocks.py core/filters/test_targets.py \
		core/engine/test_properties.py core/engine/test_recogniser.py)
INSTALL_WHEELS := -m pip install --quiet --only-binary :all: --editable ".[test]"

test-lowest test-newest: test-%: build/%/installed
	build/$*/bin/python -m pytest $(PYTEST_FLAGS) $(PORTABLE)

build/lowest/installed: pyproject.toml tests/rig/lowest_versions.py
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python tests/rig/lowest_versions.py >$(@D)/constraints.txt
	$(@D)/bin/python $(INSTALL_WHEELS) --constraint $(@D)/constraints.txt
	touch $@

build/newest/installed: pyproject.toml Makefile
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) -c conda-forge python=$(NEWEST_PYTHON) pip
	$(@D)/bin/python $(INSTALL_WHEELS)
	touch $@

# The tests are named one by one, since those that send a signal would wait in vain there.
test-windows: build/windows/installed
	tests/rig/build-windows-driver build/windows
	build/windows/python -m pytest $(PYTEST_FLAGS) -n 2 @tests/rig/windows-tests

build/windows/installed: pyproject.toml tests/rig/make-windows tests/rig/wine_startup.py | $(BIN)/python
	PYTHON=$(BIN)/python tests/rig/make-windows $(@D)
	touch $@

# The Linux one is built on conda-forge's Python, which needs a far older glibc than the system's.
# libuv is there for its licence, which uvloop's wheel lacks.
PYINSTALLER := pyinstaller~=6.22
FREEZE := -m PyInstaller --noconfirm --log-level WARN --distpath dist standalone/inputd.spec

standalone: standalone-linux standalone-windows

standalone-linux: build/standalone/linux/installed
	$(<D)/bin/python $(FREEZE) --workpath build/standalone/work-linux

standalone-windows: build/standalone/windows/installed
	PYTHONPATH=$(<D) build/windows/python $(FREEZE) --workpath build/standalone/work-windows

build/standalone/linux/installed: pyproject.toml
	rm -rf $(@D)
	micromamba create --yes --quiet --root-prefix $(CURDIR)/build/standalone/mamba \
		--prefix $(CURDIR)/$(@D) -c conda-forge python=3.11 pip libuv
	$(@D)/bin/python -m pip install --quiet --only-binary :all: --editable ".[pygame]" "$(PYINSTALLER)"
	touch $@

# pip judges markers by this system, so what PyInstaller needs only on Windows is named.
build/standalone/windows/installed: build/windows/installed
	rm -rf $(@D)
	$(BIN)/python -m pip install --quiet --only-binary :all: --platform win_amd64 \
		--python-version 3.11 --target $(@D) "$(PYINSTALLER)" pefile pywin32-ctypes
	touch $@

test-standalone: standalone .venv/has-test
	$(PYTEST) tests/standalone/check_build.py
	build/windows/python -m pytest $(PYTEST_FLAGS) tests/standalone/check_build.py -k "not glibc and not dsu"

test-image: .venv/has-test
	$(PYTEST) -s tests/docker/check_image.py

test-boot: .venv/has-test
	tests/tools/service/make-root
	tests/rig/precompile $(BIN)/python
	WITH_UINPUT_GUEST=1 WITH_UINPUT_TIMEOUT=3600 \
		tests/rig/with-uinput $(PYTEST) -xsv tests/tools/service/check_boot.py

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# As in: make bench BENCH="loss idle --json"
bench: .venv/has-test .venv/has-bench
	@$(BIN)/python -m benchmarks.speed $(BENCH)

bench-bounce: .venv/has-bench
	$(BIN)/python -m benchmarks.bounce --data ../shared/data --plot docs/images/bounce.png

fuzz: .venv/has-fuzz
	$(BIN)/python -m benchmarks.fuzz

storm: .venv/has-test
	$(BIN)/python -m benchmarks.storm

chaos: .venv/has-test
	$(BIN)/python -m tests.network.chaos $(CHAOS)

soak: .venv/has-test
	$(BIN)/python -m benchmarks.soak

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra of pyproject.toml.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
