"""Running a command in another system's root folder."""

import os

import pytest

NOBODY = 65534
MOUNT = """root=$1; shift
for name in proc sys dev; do mkdir -p "$root/$name" && mount --rbind /$name "$root/$name" || exit; done
exec chroot "$@"
"""


def need_root():
    if os.geteuid() != 0:
        pytest.skip("needs root, to enter another root folder")


def inside(root, user=0, **variables):
    """A prefix for a command. It starts in /, and has only these variables. The mounts end with it."""
    settings = [
        f"{name}={value}" for name, value in {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", **variables}.items()
    ]
    chroot = [f"--userspec={user}:{user}", "--groups=", root]
    return ["env", "-i", *settings, "unshare", "--mount", "sh", "-c", MOUNT, "sh", root, *chroot]
