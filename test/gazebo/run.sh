#!/usr/bin/env bash
# Runs a command with Gazebo at hand, on a network of its own: run.sh CACHE COMMAND...
# Without a Gazebo on the PATH, installs Harmonic from conda-forge into CACHE (3 GB).
set -euo pipefail

cache=$(realpath -m "$1")
shift

install_system_packages() {
  local missing=()
  command -v dpkg-query >/dev/null || return 0
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    echo "Gazebo's tests need: sudo apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

install_from_conda() {
  local prefix=$1
  shift
  [[ -f $prefix/.ready && $(<"$prefix/.ready") == "$*" ]] && return 0
  if ! command -v micromamba >/dev/null; then
    echo "Install Gazebo with its Python bindings, or micromamba to fetch them: $*" >&2
    exit 1
  fi
  echo "Installing $* into $prefix"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@"
  echo "$*" >"$prefix/.ready"
}

# Mesa renders the lidar where there is no graphics card.
install_system_packages iproute2 libegl1 libegl-mesa0 libgl1-mesa-dri

if ! gz sim --versions >/dev/null 2>&1; then
  install_from_conda "$cache/server" gz-sim8=8.10 gz-tools2
  export PATH=$cache/server/bin:$PATH
  export OGRE2_RESOURCE_PATH=$cache/server/lib/OGRE-Next
fi

# The stand-in bridge needs a Python with Gazebo's bindings. Newer ones talk to Harmonic too.
export GZ_PYTHON=${GZ_PYTHON:-/usr/bin/python3}
if ! ros2 pkg prefix ros_gz_bridge >/dev/null 2>&1 &&
  ! "$GZ_PYTHON" "$(dirname "$0")/../support/gz_topic.py" check 2>/dev/null; then
  install_from_conda "$cache/bindings" python=3.11 gz-transport-python=15.0.2 gz-msgs-python=12.0.1
  GZ_PYTHON=$cache/bindings/bin/python
fi

export GZ_IP=127.0.0.1 ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
isolate=(unshare --net)
((EUID == 0)) || isolate+=(--map-root-user)
if ! "${isolate[@]}" true; then
  echo "Gazebo's tests need a network namespace: allow unprivileged ones, or run as root" >&2
  exit 1
fi
# Gazebo discovers its peers by multicast, even on one machine.
exec "${isolate[@]}" sh -ec 'ip link set lo up; ip route add 224.0.0.0/4 dev lo; exec "$@"' sh "$@"
