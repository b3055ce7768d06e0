#!/bin/sh
# Sets up .venv on first use, then runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")"

# The page is tested in Chromium, and face-alignment imports OpenCV, which needs libGL.
# As root on Debian, such as in a container, both are installed; elsewhere that is up to you.
if [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null && ! dpkg -s chromium libgl1 > /dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium libgl1
fi
scripts/setup.sh dev
exec .venv/bin/python -m pytest "$@"
