#!/bin/sh
# Makes .venv and installs this checkout into it, with the extra named by $1, if any.
# It does nothing when that is already done for this folder and the current dependency lists.
set -eu
cd "$(dirname "$0")/.."

fail() {
    echo "ipgan: $*" >&2
    exit 1
}

# Prints what keeps the interpreter $1 from running IPGAN, or nothing.
objection() {
    "$1" scripts/check_python.py 2> /dev/null || echo "It does not run."
}

# Prints the first suitable interpreter. If there is none, says what is wrong with each.
find_python() {
    objections=""
    for python in "$@"; do
        command -v "$python" > /dev/null || continue
        why=$(objection "$python")
        if [ -z "$why" ]; then
            echo "$python"
            return
        fi
        objections="$objections
  $python: $why"
    done
    fail "No suitable Python was found; docs/install.md says what is needed.${objections:-
  There is no $1.}
With Python 3.11 or newer installed, run this again, or name it: PYTHON=/path/to/python ./run.sh"
}

if [ -n "$(objection .venv/bin/python)" ]; then
    if [ -n "${PYTHON:-}" ]; then
        python=$(find_python "$PYTHON")
    else
        python=$(find_python python3 python3.15 python3.14 python3.13 python3.12 python3.11 python)
    fi
    [ ! -e .venv ] || echo "ipgan: .venv cannot run IPGAN, so it is made again with $python." >&2
    # With the old .venv activated, the interpreter that was found may lie inside it.
    python=$("$python" -c 'import os, sys; print(os.path.realpath(sys.executable))')
    rm -rf .venv
    # A first install that fails leaves nothing behind, so the next can choose another Python.
    trap 'rm -rf .venv' EXIT
    "$python" -m venv .venv ||
        fail "$python cannot make .venv. On Debian and Ubuntu, install python3-venv."
fi

stamp=".venv/installed-${1:-app}"
wanted=$({ pwd -P && cat pyproject.toml requirements.txt; } | cksum)
[ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ] && exit

# A .venv made by another tool, or on Debian without python3-venv, has no pip.
[ -x .venv/bin/pip ] || .venv/bin/python -m ensurepip --default-pip ||
    fail ".venv has no pip. On Debian and Ubuntu, install python3-venv."
.venv/bin/python -m pip install --disable-pip-version-check --editable ".${1:+[$1]}" ||
    fail "The install failed, for the reason above. docs/install.md lists the systems that work."
trap - EXIT
echo "$wanted" > "$stamp"
