#!/usr/bin/env bash
# Runs a copy of scripts/setup against stand-ins for the package tools, so that nothing is installed.
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"

cp -r "$source_tree/scripts" "$scratch"
cd "$scratch"
mkdir bin
for tool in bash dirname env nproc sed sort; do ln -s "$(command -v "$tool")" bin; done

# stand_in NAME: makes a command whose body is standard input.
stand_in() {
  { echo '#!/usr/bin/env bash' && cat; } >"bin/$1"
  chmod +x "bin/$1"
}
stand_in dpkg-query <<'END'
[[ " $ABSENT " != *" ${*: -1} "* ]] && echo installed
END
stand_in apt-get <<'END'
echo "apt-get $*" >&2
[[ $1 != "$FAILING" ]]
END
stand_in id <<'END'
echo "$USER_ID"
END

# Prints all that setup and the stand-ins say, then the exit status.
setup() {
  local status=0
  PATH=$scratch/bin CUDAToolkit_ROOT=$scratch scripts/setup "$@" 2>&1 || status=$?
  echo "status $status"
}
export ABSENT="" FAILING="" USER_ID=0

expect "nothing missing" "$(setup)" "status 0"

ABSENT="cmake libgtest-dev libhypre-dev"
expect "the default groups" "$(setup)" \
  "setup: installing cmake libgtest-dev*apt-get update*apt-get install *recommends cmake libgtest-dev?status 0"
expect "one group" "$(setup mpi)" "*apt-get install *recommends libhypre-dev?status 0"
expect "a dry run" "$(setup --dry-run build)" "setup: would install cmake?status 0"
expect "an unknown name" "$(setup build nonsense)" "setup: no group or wheel is called 'nonsense'*help?status 2"
expect "a failed update" "$(FAILING=update setup build)" "*apt-get install *cmake?status 0"
expect "a failed install" "$(FAILING=install setup build)" "*status 1"

expect "a user without sudo" "$(USER_ID=1000 setup build)" "*as root, run: apt-get install cmake?status 1"
stand_in sudo <<'END'
printf "sudo " >&2
exec "$@"
END
expect "a user with sudo" "$(USER_ID=1000 setup build)" "*sudo apt-get install *cmake?status 0"
expect "root needs no sudo" "$(setup build | grep -c sudo)" 0

expect "a wheel with no toolkit" "$(setup nvjpeg)" "setup: no CUDA toolkit, so nvjpeg is left out?status 0"
stand_in nvcc </dev/null
mkdir -p .deps/nvjpeg
echo nvidia-nvjpeg==1.0 >.deps/nvjpeg/pins
planned=$(setup --dry-run nvjpeg)
expect "a wheel of another version" "$planned" "setup: would install nvidia-nvjpeg==13.* into .deps/nvjpeg?status 0"
grep -o 'nvidia-nvjpeg==[0-9.]*' <<<"$planned" >.deps/nvjpeg/pins
expect "a wheel that is current" "$(setup --dry-run nvjpeg)" "status 0"

rm bin/apt-get
expect "another distribution" "$(setup build)" "setup: this system has no apt-get;*cmake*status 0"
