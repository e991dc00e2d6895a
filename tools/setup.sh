# shellcheck shell=bash
# What quickstart, test and the CI script share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${TILEPIPE_BUILD_DIR:-$root/build}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Assuming that you have the equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_test_packages() {
    install_packages libcmocka-dev graphviz jq recutils libopenblas-dev liblapacke-dev \
        libscalapack-openmpi-dev file git python3
}

# Configures with the given CMake options, and builds. CUDA is used if its toolkit is found.
build_tilepipe() {
    install_packages build-essential pkg-config libstarpu-dev libhwloc-dev libsimde-dev uthash-dev \
        libjansson-dev
    cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "$@"
    cmake --build "$build" --parallel "$(nproc)"
}
