#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")
umask 022 # answers may run as other users, who must be able to read the libraries

missing=()
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3 python3-venv)
/sbin/ldconfig -p | grep libseccomp.so.2 >/dev/null || missing+=(libseccomp2)
if ((${#missing[@]})); then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
fi
python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || {
  echo "numgrade needs Python 3.10 or newer. Choose Ubuntu 22.04 or later as the base image." >&2
  exit 1
}

python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --no-cache-dir --requirement "$source/requirements.txt"

# If the course cannot be loaded here, the build fails now, and no student's run does later.
bash "$source/run_autograder" --check
