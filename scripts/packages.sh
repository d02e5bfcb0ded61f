# shellcheck shell=bash
# The system packages that each script needs, under Debian's and Ubuntu's names. Source this file.
#
#   name     is required
#   a|b      is either: one that is installed, or else the first that apt offers
#   name?    is left out, with a notice, where apt does not offer it
#
# libclang-N-dev stands for each version from 17 on, the newest first.

# shellcheck disable=SC2034  # the lists are used by the scripts that source this one
{
    build_packages=(gcc libc6-dev make cmake 'pkg-config|pkgconf' libhdf5-dev libzstd-dev
        libxxhash-dev libhwloc-dev libarchive-dev zlib1g-dev liblzma-dev libexpat1-dev libyajl-dev
        libsqlite3-dev libxlsxwriter-dev libcairo2-dev zstd universal-ctags 'libclang-N-dev?'
        'libasm-java?')
    test_packages=(libcunit1-dev python3 python3-pytest python3-pytest-xdist python3-numpy
        python3-scipy python3-pandas python3-openpyxl g++ git patch procps time)

    # What scripts/test --all adds. tests/cli/needs.py names these packages as they are named here.
    kernel_packages=('libsimde-dev?' 'qemu-user?')
    if [[ $(uname -m) == x86_64 ]]; then
        kernel_packages+=('gcc-aarch64-linux-gnu?' 'libc6-dev-arm64-cross?')
    fi
    peer_packages=(clang dpkg-dev file man-db 'python3-h5py?' 'hdf5-tools?' 'libopenmpi-dev?'
        'openmpi-bin?' 'chromium?' 'chromium-driver?' 'python3-selenium?'
        'libreoffice-calc-nogui|libreoffice-calc?' python3-sklearn python3-pip
        texlive-latex-base poppler-utils)
    project_packages=(meson ninja-build autoconf automake libgtest-dev 'catch2?' 'doctest-dev?'
        libcmocka-dev check)
    java_packages=('default-jdk-headless?' 'junit4?' 'junit5?' 'testng?' 'ant?' 'ant-optional?'
        'gradle?' 'maven?' 'libsurefire-java?' 'libmaven-compiler-plugin-java?'
        'libmaven-resources-plugin-java?')
    recipe_packages=('golang-go?' 'node-istanbul?')

    lint_packages=(git clang-format clang-tidy libomp-dev libopenmpi-dev shellcheck black flake8 mypy
        eslint checkstyle)
    fuzz_packages=(clang 'libclang-rt-dev|libclang-common-14-dev' libomp-dev libcunit1-dev)
    bench_packages=(libcunit1-dev python3 python3-numpy python3-pandas python3-matplotlib time
        'libjacoco-java?' 'python3-pytest-cov?')
}

# Prints the packages that would do for an entry of a list, the best first.
alternatives_of() {
    local entry=${1%\?}
    if [[ $entry == libclang-N-dev ]]; then
        apt-cache pkgnames libclang- | sed -nE '/^libclang-(1[7-9]|[2-9][0-9])-dev$/p' | sort -r
    else
        tr '|' '\n' <<<"$entry"
    fi
}

# Ubuntu's browsers are stubs that fetch a snap, which cannot read the tests' files in /tmp.
is_installed() {
    local state
    state=$(dpkg-query -W -f '${db:Status-Status} ${Version}' "$1" 2>/dev/null) || return 1
    [[ $state == installed* && $state != *[0-9]snap[0-9]* ]]
}

is_offered() {
    local version
    version=$(LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: //p')
    [[ -n $version && $version != '(none)' && $version != *[0-9]snap[0-9]* ]]
}

has_package_lists() {
    [[ $(LC_ALL=C apt-cache policy) == *' Packages'* ]]
}

# first_that TEST WORD... prints the first word that passes the test.
first_that() {
    local word
    for word in "${@:2}"; do
        if "$1" "$word"; then
            echo "$word"
            return
        fi
    done
    return 1
}

# Sorts the entries that are not installed into three arrays: to_install has those that apt offers,
# and of the others, unavailable has the optional ones and lacking the required ones.
choose_packages() {
    to_install=() unavailable=() lacking=()
    local entry names name
    for entry in "$@"; do
        mapfile -t names < <(alternatives_of "$entry")
        if first_that is_installed "${names[@]}" >/dev/null; then
            continue
        elif name=$(first_that is_offered "${names[@]}"); then
            to_install+=("$name")
        elif [[ $entry == *\? ]]; then
            unavailable+=("${entry%%[|?]*}")
        else
            lacking+=("${entry%%|*}")
        fi
    done
}

as_root() {
    if (($(id -u) == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "As root, run: apt-get update${to_install[*]:+ && apt-get install ${to_install[*]}}" >&2
        return 1
    fi
}

# Installs what is missing of the entries, and leaves in the array `unavailable` the optional ones
# that this system cannot supply. Without apt, it only names them.
require_packages() {
    unavailable=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages," \
            "where ? marks the optional ones and N is 17 or more: $*" >&2
        return
    fi

    # An optional package that apt is known to lack is no reason to ask for a password on each run.
    choose_packages "$@"
    if ((${#to_install[@]} + ${#lacking[@]})) || { ((${#unavailable[@]})) && ! has_package_lists; }; then
        as_root apt-get update -qq || return
        if ! has_package_lists; then
            echo "apt could not fetch its lists of packages. Check the network and its sources." >&2
            return 1
        fi
        choose_packages "$@"
    fi
    if ((${#lacking[@]})); then
        echo "apt does not offer ${lacking[*]}. On Ubuntu, run: add-apt-repository universe" >&2
        return 1
    fi

    local name
    for name in "${unavailable[@]}"; do
        if [[ $name == libclang-N-dev ]]; then
            echo "apt offers no libclang 17 or later. Without it, culprit reads and ranks coverage," \
                "but cannot probe C programs to collect it." >&2
        else
            echo "apt offers no usable $name, so it is left out." >&2
        fi
    done
    ((${#to_install[@]})) || return 0
    echo "Installing ${to_install[*]}" >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends --no-remove "${to_install[@]}" >/dev/null
}

# build_in FOLDER TARGET [CMAKE_OPTION...]
build_in() {
    local folder=$1 target=$2
    shift 2
    cmake -S . -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "$@" >&2
    cmake --build "$folder" --target "$target" --parallel "$(nproc)" >&2
}

# Debian's Python packages belong to its own interpreter, which need not be first on the PATH.
system_python() {
    if [[ -x /usr/bin/python3 ]]; then echo /usr/bin/python3; else echo python3; fi
}
