# What each command of ./dev needs, and how it is installed. ./dev sources this file.
#
# An entry is a Debian package. After a colon comes the program, or the Python module with a leading
# dot, that stands for it on other systems. Libraries have neither, as CMake names the missing ones.
build_packages=("g++:${CXX:-c++}" cmake:cmake ninja-build:ninja libeigen3-dev libtbb-dev libhdf5-dev
  libhwy-dev libtomlplusplus-dev libcli11-dev libfmt-dev nlohmann-json3-dev libqd-dev
  python3-dev:python3 pybind11-dev)
mpi_packages=(libopenmpi-dev openmpi-bin:mpirun)
python_packages=(python3-xarray:.xarray python3-h5netcdf:.h5netcdf python3-matplotlib:.matplotlib
  python3-scipy:.scipy python3-tomli-w:.tomli_w python3-tqdm:.tqdm)
bench_packages=(libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev pkg-config:pkg-config)
test_packages=("${bench_packages[@]}" "${mpi_packages[@]}" "${python_packages[@]}"
  python3-pytest:.pytest python3-pint:.pint python3-sympy:.sympy
  python3-h5py:.h5py python3-netcdf4:.netCDF4 hdf5-tools:h5dump
  netcdf-bin:ncdump locales)
# From version 22 on, clang-tidy skips the libraries' headers, which more than halves its time.
if grep -qs '^12\.' /etc/debian_version && [[ -z $CONDA_PREFIX ]]; then
  tidy=clang-tidy-22
else
  tidy=clang-tidy
fi
lint_packages=(clang-format:clang-format "$tidy:$tidy" shellcheck:shellcheck
  python3-flake8:.flake8 python3-mypy:.mypy)
fuzz_packages=(clang:clang++ libclang-rt-dev)
aarch64_packages=(g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-user:qemu-aarch64 googletest)
deb_packages=(dpkg-dev file)

# Releases before Debian 12 and Ubuntu 24.04 lack toml++, or have too old a Highway. Ubuntu names
# the Debian that was in the making at the time, which for 22.04 is "bookworm/sid".
is_old_release() {
  grep -qsE '^([0-9]|1[01])\.|^(stretch|buster|bullseye|bookworm)/sid' /etc/debian_version
}

uses_apt() { [[ -z $CONDA_PREFIX && -f /etc/debian_version ]] && ! is_old_release; }

# Debian's Python packages serve the system's Python, which may not be the first on the PATH.
if uses_apt; then python=/usr/bin/python3; else python=python3; fi

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

install_missing() {
  local package installed missing=()
  # dpkg-query fails if it has never heard of one of them, and still lists the others.
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null) || true
  for package; do
    if [[ $'\n'$installed$'\n' != *$'\n'"installed $package"$'\n'* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi

  say "about to install these packages: ${missing[*]}"
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    say "there is no sudo here. Have them installed, or use conda with $root/environment.yml"
    return 1
  fi
  # One unreachable source fails the update, though the others may have all that is needed.
  as_root apt-get -qq update >&2 || say "going on with the package lists at hand"
  quietly as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" </dev/null
}

send_to_conda() {
  say "$1"
  say "  conda env create -f $root/environment.yml && conda activate regretta"
  return 1
}

name_missing() {
  local entry name missing=()
  for entry; do
    name=${entry#*:}
    case $entry in
      *:.*) "$python" -c "import ${name#.}" 2>/dev/null || missing+=("Python's ${name#.}") ;;
      *:*) command -v "$name" >/dev/null || missing+=("$name") ;;
    esac
  done
  if ((${#missing[@]} == 0)); then return; fi

  local list
  printf -v list '%s, ' "${missing[@]}"
  send_to_conda "these are missing: ${list%, }. Install them, or get them from conda-forge:"
}

# need ENTRIES...
need() {
  if uses_apt; then
    install_missing "${@%%:*}"
  elif [[ -z $CONDA_PREFIX ]] && is_old_release; then
    send_to_conda "Regretta needs the libraries of Debian 12 or Ubuntu 24.04. Here, use conda-forge:"
  else
    name_missing "$@"
  fi
}
