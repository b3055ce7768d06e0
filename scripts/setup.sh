#!/bin/sh
# Makes .venv and installs this checkout into it, with the extra named by $1, if any.
# It does nothing when that is already done for the current dependency lists.
set -eu
cd "$(dirname "$0")/.."

stamp=".venv/installed-${1:-app}"
wanted=$(cat pyproject.toml requirements.txt | cksum)
[ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ] && exit

[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
.venv/bin/python -m pip install --disable-pip-version-check --editable ".${1:+[$1]}"
echo "$wanted" > "$stamp"
