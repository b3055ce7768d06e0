#!/bin/sh
# Sets up .venv on first use, then runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")"

# The page is tested in Chromium, once with a real pointer, and face-alignment needs libGL.
# As root on Debian, such as in a container, these are installed; elsewhere that is up to you.
packages="chromium xvfb xdotool libgl1"
if [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null && ! dpkg -s $packages > /dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $packages
fi
scripts/setup.sh dev
exec .venv/bin/python -m pytest "$@"
