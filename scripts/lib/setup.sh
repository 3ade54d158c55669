# shellcheck shell=bash
# What the scripts share: finding the project, and installing what a machine lacks.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}

fail() {
    echo "$*" >&2
    exit 1
}

# step COMMAND...: runs it under a heading.
step() {
    heading "$*"
    "$@"
}

heading() {
    printf '\n== %s\n' "$*"
}

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# need WHAT PACKAGE...: installs the missing packages on Debian or Ubuntu, and elsewhere says WHAT.
need() {
    local what=$1 package missing=() root_rights=()
    shift
    if ! has_apt; then
        echo "This needs $what. Install what is missing with your package manager." >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || root_rights=(sudo)
    "${root_rights[@]}" apt-get update -qq || true
    "${root_rights[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 ||
        fail "Could not install them. Run: sudo apt install ${missing[*]}"
}

need_rust() {
    command -v cargo >/dev/null || fail "This needs Rust 1.95 or later: see https://rustup.rs"
    command -v cc >/dev/null || need "a C toolchain, for its linker" build-essential
}

need_vulkan() {
    local packages=(libvulkan1)
    # Mesa brings lavapipe, a software driver, to a machine that has no other.
    compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
        compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ||
        packages+=(mesa-vulkan-drivers)
    need "the Vulkan loader and a driver (on macOS, MoltenVK)" "${packages[@]}"
}

need_window_libraries() {
    need "on X11, libxkbcommon-x11, libXcursor and libXi" libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
}

# Points the shaderc crate at a library that links, so that it does not build one from source.
need_shaderc() {
    [[ -z ${SHADERC_LIB_DIR:-} ]] || return 0
    need "shaderc from the Vulkan SDK, or CMake and Python to build it" \
        libshaderc-dev glslang-dev spirv-tools g++
    has_apt || return 0
    # Debian's libshaderc.so lacks glslang, so a linker script stands in for it.
    local name libraries=()
    for name in shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler \
        SPIRV SPIRV-Tools-opt SPIRV-Tools; do
        [[ $(cc -print-file-name="lib$name.a") != /* ]] || libraries+=("-l:lib$name.a")
    done
    export SHADERC_LIB_DIR=$target/shaderc
    mkdir -p "$SHADERC_LIB_DIR"
    echo "GROUP(${libraries[*]} -lstdc++)" >"$SHADERC_LIB_DIR/libshaderc.so"
}

need_test_tools() {
    need_rust
    need_vulkan
    need_window_libraries
    need_shaderc
    need "the Vulkan validation layer, glslangValidator, Xvfb and xdotool" \
        vulkan-validationlayers glslang-tools xvfb xauth xdotool
}

# lavapipe (22.3 and 26.2) can free a fence while a rasterizer thread is still unlocking it, if that
# thread loses its core at that moment. The heap is then corrupt, and the process aborts. With no
# such threads, the queue's own thread rasterizes. Tests run side by side, so the cores stay busy.
avoid_lavapipe_race() {
    export LP_NUM_THREADS=0
}

# pip_install FOLDER PIP-ARGUMENT...
pip_install() {
    python3 -m pip --version &>/dev/null || need "Python 3 and pip" python3 python3-pip
    python3 -m pip install --quiet --upgrade --target "$@"
}

# compiled_spirv CARGO-ARGUMENT...: runs cargo, and prints the folder that the build script filled.
compiled_spirv() {
    cargo "$@" --message-format=json-render-diagnostics |
        sed -n 's/.*\["ASHFX_SPIRV","\([^"]*\)"\].*/\1/p'
}

# Cargo's options for the checks that build outside the tests. They share target/check-package.
# shellcheck disable=SC2034
unoptimized=(--config 'profile.dev.opt-level=0' --config 'profile.dev.debug=false'
    --config 'profile.dev.package."*".opt-level=0')
