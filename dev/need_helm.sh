#!/bin/sh
# Debian has no Helm. If it is missing, this installs conda-forge's into .local/helm, or says what to install.
set -eu
folder=$(cd "$(dirname "$0")/.." && pwd)/.local/helm

if command -v helm >/dev/null || [ -x "$folder/bin/helm" ]; then exit 0; fi
for installer in micromamba mamba conda; do
    if command -v $installer >/dev/null; then
        echo "Missing: helm. Installing it into $folder with $installer"
        exec $installer create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge kubernetes-helm
    fi
done
echo "Missing: helm, which apt and pip do not have. Put one of these on the PATH, then try again:" >&2
echo "  helm 3 or later (https://helm.sh/docs/intro/install/), or micromamba, mamba or conda, to install it for you" >&2
exit 1
