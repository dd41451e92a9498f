# shellcheck shell=bash
# Sourced by the other scripts. Installs what is missing on Debian or Ubuntu, and says so.

# install_missing PACKAGE...
install_missing() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing system packages: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# A linker, the Vulkan loader, and Mesa's drivers, which include the software one.
# shellcheck disable=SC2034
COMPUTE_PACKAGES=(gcc libc6-dev libvulkan1 mesa-vulkan-drivers)
# shellcheck disable=SC2034
WINDOW_PACKAGES=(libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1)
