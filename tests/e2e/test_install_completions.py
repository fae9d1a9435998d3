"""The installed completions, with Tab pressed in the real shells."""

import os
import pty
import re
import select
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, environment, need, run, succeed
from installed import commands, install_and_move, options_of

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
BASH = ["bash", "--norc", "--noprofile", "-i"]
POSIX_SHOW = """show() { printf '<%s>' "$@"; echo '=shown'=; }"""
# How each starts, and what it is told first. All but the plain bash find the script by themselves.
SHELLS = {
    "bash": (BASH, f'. "$P/share/bash-completion/completions/perfregion"; {POSIX_SHOW}'),
    "bash-completion": (BASH, f". {BASH_COMPLETION}; complete -W inner tool; {POSIX_SHOW}"),
    "zsh": (
        ["zsh", "-f", "-i"],
        'bindkey -e; fpath=("$P/share/zsh/site-functions" $fpath);'
        f" autoload -U compinit; compinit -uD; _tool() {{ compadd inner }}; compdef _tool tool; {POSIX_SHOW}",
    ),
    "fish": (
        ["fish", "--private", "-i"],
        "set fish_autosuggestion_enabled 0; complete -c tool -fa inner;"
        " function show; printf '<%s>' $argv; echo '=shown'=; end",
    ),
}
# What is typed before Tab, and the words that it becomes. A ^ follows the Tab, to show where the cursor is.
CASES = {
    "cali": "calibrate|^",
    "--ver": "--version|^",
    "help doc": "help|doctor|^",
    "run --per-t": "run|--per-thread|^",
    "run -m sim": "run|-m|simulate|^",
    "run --mode=io": "run|--mode=ioctl|^",
    "doctor ": "doctor|-^",
    "run -mrd": "run|-mrdpmc|^",
    "run -f 'db::a b' --metric x=1 --format perf": "run|-f|db::a b|--metric|x=1|--format|perfetto|^",
    "diff --format mark": "diff|--format|markdown|^",
    "run -e cycles:u,task-cl": "run|-e|cycles:u,task-clock^",
    "run --events=time,task-cl": "run|--events=time,task-clock^",
    "run --adapters papi,lik": "run|--adapters|papi,likwid^",
    "diff --fail-above task-cl": "diff|--fail-above|task-clock=^",
    "run -o sav": "run|-o|saved run/^",
    "run --output=sav": "run|--output=saved run/^",
    "report sav": "report|saved run/^",
    "report --since=saved.": "report|--since=saved.json|^",
    "diff saved.": "diff|saved.json|^",
    "run --mode=read -o out unique-pro": "run|--mode=read|-o|out|unique-program|^",
    "run -- ./loc": "run|--|./local-app|^",
    "functions ./loc": "functions|./local-app|^",
    "run ./local-app saved.": "run|./local-app|saved.json|^",
    "run ./local-app --per-t": "run|./local-app|--per-t^",
    "run --skip sav": "run|--skip|sav^",
}


class Terminal:
    def __init__(self, command, settings):
        self.process, self.descriptor = pty.fork()
        if self.process == 0:
            try:
                os.execvpe(command[0], command, environment(settings))
            finally:
                os._exit(127)

    def shown_after(self, keys):
        os.write(self.descriptor, f"{keys}\n".encode())
        screen = b""
        while b"=shown=" not in screen:
            assert select.select([self.descriptor], [], [], 30)[0], screen
            screen += os.read(self.descriptor, 65536)
        return re.search(r"((?:<[^<>]*>)+)=shown=", screen.decode(errors="replace"))[1][1:-1].split("><")

    def completed(self, typed, command="perfregion"):
        words = self.shown_after(f"{command} {typed}\t^\x01show ")
        return "|".join(words[len(command.split()) :])

    def close(self):
        os.close(self.descriptor)
        os.waitpid(self.process, 0)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab(shell, tmp_path):
    command, setup = SHELLS[shell]
    need(shutil.which(command[0]), command[0])
    need(shell != "bash-completion" or BASH_COMPLETION.exists(), "bash-completion")
    prefix = install_and_move(tmp_path).rename(tmp_path / "prefix")  # bash-completion splits at spaces
    Path("saved run").mkdir()
    Path("saved.json").touch()
    for program in (Path("local-app"), prefix / "bin/unique-program", prefix / "bin/tool"):
        program.touch(0o755)
    # With this folder there, fish does not start to parse every man page.
    Path(".local/share/fish/generated_completions").mkdir(parents=True)
    settings = {"P": prefix, "HOME": tmp_path, "PATH": f"{prefix}/bin:/usr/bin:/bin", "TERM": "vt100"}
    settings |= {"XDG_DATA_DIRS": prefix / "share", "XDG_DATA_HOME": tmp_path / ".local/share"}
    settings |= {"XDG_CONFIG_HOME": tmp_path / ".config", "INPUTRC": os.devnull, "COLUMNS": 400}

    cases = CASES | ({} if shell == "bash" else {"run -m read tool in": "run|-m|read|tool|inner|^"})
    if shell == "fish":  # it alone decides on the space
        cases = {typed: re.sub(r"(clock|likwid)\^", r"\1|^", words) for typed, words in cases.items()}
    terminal = Terminal(command, settings)
    try:
        assert terminal.shown_after(f"{setup}; show ready") == ["ready"]
        assert {typed: terminal.completed(typed) for typed in cases} == cases
        if shell == "bash-completion":  # behind a wrapper, it passes the function other arguments
            assert {typed: terminal.completed(typed, "nice perfregion") for typed in cases} == cases
    finally:
        terminal.close()


def suggestions(*words):
    return [line.split("\t")[0] for line in succeed(PERFREGION, "__complete", *words).stdout.splitlines()[2:]]


def test_every_command_and_option_is_suggested():
    assert suggestions("") == [*commands(), "help"]
    for command in [[], *([name] for name in commands())]:
        assert set(suggestions(*command, "-")) == options_of(*command)


@pytest.mark.parametrize(
    ("command", "option"),
    [
        *((command, "--format") for command in ("run", "report", "diff", "calibrate")),
        ("diff", "--per"),
        ("run", "--mode"),
        ("run", "--adapters"),
    ],
)
def test_suggested_values_are_those_of_the_help(command, option):
    line = re.search(rf"{option} [A-Z]+\s+(.*)", succeed(PERFREGION, command, "--help").stdout)[1]
    listing = re.split(r";| where | \[", line.split(": ")[-1])[0]
    assert set(suggestions(command, option, "")) == set(re.findall(r"\w+", listing)) - {"default", "or"}


@pytest.mark.parametrize("words", [[], ["nonsense", ""], ["run", "--nonsense", "-"], ["--", "--", "-="]])
def test_odd_words_get_an_answer(words):
    result = run(PERFREGION, "__complete", *words)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("words\n\n")
