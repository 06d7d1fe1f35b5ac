#!/bin/sh
# Run by `make lint`, from the top of the tree, after CMake has written compile_commands.json.
set -eu
rooms='cli cmake conformance examples impl oracle reports tools vectors'

# shellcheck disable=SC2086 # $rooms is a list
each() {
    pattern=$1
    shift
    find $rooms -name "$pattern" -print0 | xargs -0 "$@"
}

each '*.[ch]' clang-format --dry-run --Werror
each '*.sh' shellcheck .ci/run

tools=build/lint-tools
if ! cmp -s cmake/lint-requirements.txt $tools/requirements.txt; then
    echo "Installing ruff and mypy into $tools"
    python3 -m venv $tools
    $tools/bin/pip install --quiet --disable-pip-version-check -r cmake/lint-requirements.txt
    cp cmake/lint-requirements.txt $tools/requirements.txt
fi
each '*.py' $tools/bin/ruff check --line-length 100 --extend-select E,I,B,UP,ANN --ignore ANN401
each '*.py' $tools/bin/ruff format --line-length 100 --check
each '*.py' $tools/bin/mypy --strict

# Clang does not know GCC's scheduling flags.
sed 's/ -fschedule-insns -fsched-pressure//' build/compile_commands.json >$tools/compile_commands.json
each '*.c' -n 1 -P "${JOBS:-1}" clang-tidy --quiet -p $tools --extra-arg=-fno-caret-diagnostics
echo 'lint passed'
