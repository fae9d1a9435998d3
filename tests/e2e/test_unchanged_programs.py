"""Programs that others wrote give the same output and status with every function hooked."""

import shutil
from pathlib import Path

import pytest
from harness import need, run
from machines import host

PYTHON = """
import json, subprocess, threading, traceback, zlib
thread = threading.Thread(target=lambda: print(json.dumps({"sum": zlib.crc32(b"text")})))
thread.start()
thread.join()
print(subprocess.run(["echo", "child"], capture_output=True).stdout)
try:
    1 / 0
except ZeroDivisionError:
    print(traceback.format_exc())
raise SystemExit(3)
"""
SQL = """with recursive n(i) as (select 1 union all select i + 1 from n where i < 500)
select group_concat(i * i) from n; select missing;"""
COMMANDS = [
    [
        "bash",
        "-c",
        "trap 'echo trapped' USR1; kill -USR1 $$; (sleep 0.1; exit 4) & wait $!; echo $? | tr 4 5",
    ],
    ["clang++", "-O2", "-S", "-o", "-", "small.cpp"],
    ["cmake", "-E", "sha256sum", "lines"],
    ["g++", "-O2", "-S", "-o", "-", "small.cpp"],
    ["gdb", "-nx", "-batch", "-ex", "print 6 * 7", "-ex", "print missing"],
    ["git", "diff", "--no-index", "--stat", "lines", "small.cpp"],
    ["gofmt", "small.go"],
    ["grep", "-P", r"^\d*76\b", "lines"],
    ["make", "-j2", "-s", "-f", "rules"],
    ["perl", "-e", "eval { die qq(caught\\n) }; print $@; print `echo child`; exit 5"],
    ["/usr/bin/python3", "-ISB", "-c", PYTHON],
    ["rustfmt", "--emit=stdout", "small.rs"],
    ["sh", "-c", "tar -cz --mtime=@0 lines | tar -xzO | cksum"],
    ["sort", "--parallel=2", "-r", "lines"],
    ["sqlite3", "-init", "/dev/null", ":memory:", SQL],
    ["xz", "-T2", "--block-size=20000", "-1", "-c", "lines"],
]


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: Path(command[0]).name)
def test_every_function_hooked_with_callers(command):
    need(shutil.which(command[0]), command[0])
    Path("lines").write_text("".join(f"{i * i} is a square\n" for i in range(5000)))
    Path("small.cpp").write_text("int square(int x) { if (x < 0) throw x; return x * x; }\n")
    Path("small.go").write_text("package main\nfunc  main( ){println( 1 )}\n")
    Path("small.rs").write_text("fn  main( ){let  x=1;}\n")
    Path("rules").write_text("all: a b\n\techo done\na b:\n\tsleep 0.1\n")
    plain = run(*command)
    assert plain.stdout != ""
    settings = {"function": "*", "callers": 4}
    hooked = host("auto").profile(*command, settings=settings, status=plain.returncode)
    assert hooked.stdout == plain.stdout
    assert hooked.stderr.startswith(plain.stderr)
    assert len(hooked.report["regions"]) > 10 or command[0] == "gofmt"  # Go walks its own stacks
