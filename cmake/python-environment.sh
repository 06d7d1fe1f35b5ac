#!/bin/sh
# Usage: python-environment.sh FOLDER REQUIREMENTS    Makes the folder hold those packages.
set -eu
cmp -s "$2" "$1/requirements.txt" && exit 0
echo "Installing the Python packages of $2 from PyPI into $1"
python3 -m venv "$1"
"$1/bin/pip" install --quiet --disable-pip-version-check -r "$2"
cp "$2" "$1/requirements.txt"
