#!/bin/sh
# Usage: need_conda.sh PROGRAM FOLDER PACKAGE
# For a program that Debian lacks. If it is missing, this installs conda-forge's PACKAGE into .local/FOLDER, or says
# what to install.
set -eu
program=$1 package=$3
folder=$(cd "$(dirname "$0")/.." && pwd)/.local/$2

if command -v "$program" >/dev/null || [ -x "$folder/bin/$program" ]; then exit 0; fi
for installer in micromamba mamba conda; do
    if command -v $installer >/dev/null; then
        echo "Missing: $program. Installing it into $folder with $installer"
        exec $installer create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$package"
    fi
done
echo "Missing: $program, which apt and pip do not have. Put it on the PATH and try again." >&2
echo "With micromamba, mamba or conda on the PATH, it is installed for you." >&2
exit 1
