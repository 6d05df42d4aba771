#!/bin/sh
# Usage: need.sh NAME...
# Installs the system programs that are missing, through apt. Without apt, says what to run.
set -eu

present() {
    case $1 in
        venv) "${PYTHON:-python3}" -c 'import ensurepip' ;;
        java) java -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])' ;;
        maven) command -v mvn ;;
        redis) command -v redis-server ;;
        chromium) command -v chromium ;;
        prometheus) command -v prometheus && command -v promtool ;;
    esac >/dev/null 2>&1
}

apt_packages() {
    case $1 in
        venv) echo python3-venv ;;
        java) echo default-jre-headless ;;
        redis) echo redis-server ;;
        chromium) echo chromium fonts-noto-cjk ;;
        *) echo "$1" ;;
    esac
}

other_package() {
    case $1:$2 in
        brew:venv | pacman:venv) echo python ;;
        dnf:venv) echo python3 ;;
        brew:java) echo temurin ;;
        dnf:java) echo java-latest-openjdk-headless ;;
        pacman:java) echo jre-openjdk-headless ;;
        *) echo "$2" ;;
    esac
}

advise() {
    manager=brew install='brew install'
    if command -v dnf >/dev/null; then manager=dnf install='sudo dnf install'; fi
    if command -v pacman >/dev/null; then manager=pacman install='sudo pacman -S'; fi
    for name in $missing; do install="$install $(other_package $manager "$name")"; done
    echo "Missing:$missing. Run this, then try again: $install" >&2
    exit 1
}

install_with_apt() {
    packages='' sudo='' policy=/usr/sbin/policy-rc.d
    for name in $missing; do packages="$packages $(apt_packages "$name")"; done
    if [ "$(id -u)" != 0 ]; then sudo=sudo; fi
    if [ -n "$sudo" ] && ! command -v sudo >/dev/null; then
        echo "Missing:$missing. Run this as root, then try again: apt-get install$packages" >&2
        exit 1
    fi
    echo "Missing:$missing. Installing with: ${sudo:+sudo }apt-get install$packages"
    # Debian starts a server's service as it installs it, unless this file forbids that.
    if [ ! -e $policy ]; then
        trap '$sudo rm -f $policy' EXIT
        trap 'exit 130' HUP INT TERM
        printf '#!/bin/sh\nexit 101\n' | $sudo tee $policy >/dev/null
        $sudo chmod +x $policy
    fi
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages >/dev/null
    for package in $packages; do
        case $package in
            redis-server | prometheus) $sudo systemctl disable "$package" >/dev/null 2>&1 || true ;;
        esac
    done
}

if [ "$1" = venv ] && ! "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "newsfold needs Python 3.11 or later. If one is installed, name it: make PYTHON=python3.12 ..." >&2
    exit 1
fi

missing=''
for name in "$@"; do present "$name" || missing="$missing $name"; done
[ -n "$missing" ] || exit 0
command -v apt-get >/dev/null || advise
install_with_apt
for name in $missing; do
    present "$name" || { echo "apt gave no usable $name (Kafka needs Java 17 or later). Install it, then try again." >&2; exit 1; }
done
