#!/bin/sh
# Sets up .venv on first use, then opens the app. Arguments go to `ipgan app`.
set -eu
root=$(dirname "$0")
"$root/scripts/setup.sh"
exec "$root/.venv/bin/python" -m ipgan app "$@"
