# shellcheck shell=bash
# How the scripts beside this one get Debian's packages.

as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }

install_packages() {
  local package missing=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  [ ${#missing[@]} -eq 0 ] && return
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# Makes $2/apt.conf, for the lists of type $1 of Debian release $2, and leaves the system's lists
# alone. They are for `architecture`, if that is set.
fetch_lists() {
  local type=$1
  shift
  local mirror architecture=${architecture:-$(dpkg --print-architecture)}
  # shellcheck disable=SC2016 # The variable is apt's.
  repositories() { apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'; }
  [ -n "$(repositories)" ] || as_root apt-get -qq update
  mirror=$(repositories | sed -n 1p)
  mkdir -p "$1"/{lists/partial,cache,parts}
  echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$1/sources.list"
  cat >"$1/apt.conf" <<END
Dir::Etc::SourceList "$PWD/$1/sources.list";
Dir::Etc::SourceParts "$PWD/$1/parts";
Dir::State::Lists "$PWD/$1/lists";
Dir::State::status "/dev/null";
Dir::Cache "$PWD/$1/cache";
APT::Architecture "$architecture";
APT::Architectures { "$architecture"; };
APT::Sandbox::User "$(id -un)";
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
END
  apt-get -qq -c "$1/apt.conf" update
}

# Downloads packages $2... of Debian release $1 to the current folder.
download() {
  fetch_lists deb "$1"
  apt-get -qq -c "$1/apt.conf" download "${@:2}"
}

# The same for the source package $2.
download_source() {
  fetch_lists deb-src "$1"
  apt-get -qq -c "$1/apt.conf" source --download-only "$2"
}
