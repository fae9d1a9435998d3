#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/recording/collect.hpp"
#include "common/recording/layout.hpp"
#include "common/recording/live.hpp"
#include "common/recording/run.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

using namespace perfregion;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

using Names = std::set<std::string>;

std::string process_file(const Run& run) {
    layout::ProcessHeader header{};
    header.magic = layout::kMagic;
    header.run = run.id;
    header.used = 512;
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + std::string(4096, 'x');
}

struct Runs : Scratch {
    Run begin(const std::string& output = "out") const {
        Run run;
        REQUIRE(begin_run(path.string() + '/' + output, run).empty());
        return run;
    }
    static std::string claim(const Run& run) { return claim_directory(run, "app\0"s).c_str(); }

    Run record(const std::string& name, const std::string& output = "out") const {
        Run run = begin(output);
        REQUIRE(claim(run).empty());
        write(fs::path(run.directory.view()) / (name + ".process"), process_file(run));
        return run;
    }
};

struct LiveRun : Runs {
    LiveRun() : run(begin()), parent(live_parent_of(run.id).view()), live(parent / "5ec2e7") {
        fs::create_directories(live);
        run.live = Path(live.native());
        REQUIRE(claim(run).empty());
    }
    ~LiveRun() {
        std::error_code ignored;
        fs::remove_all(parent, ignored);
    }

    Run run;
    fs::path parent;
    fs::path live;
};

}  // namespace

TEST_CASE_METHOD(Runs, "the manifest escapes its values, and takes lines only from its own run") {
    const Run run = begin("a/b//c/./");
    CHECK(run.directory.c_str() == (path / "a/b/c").string());
    REQUIRE(claim_directory(run, "./app\0\0x\ny\\\0"s + std::string(5000, 'z') + '\0').empty());
    CHECK(append_to_manifest(run, "exit_code", "3") == 0);
    CHECK_THAT(read("a/b/c/manifest"), ContainsSubstring("arg=./app\narg=\narg=x\\ny\\\\\narg=" +
                                                         std::string(5000, 'z') + "\nexit_code=3\n"));
    record("next", "a/b/c");
    CHECK(append_to_manifest(run, "exit_code", "4") == ESTALE);
}

TEST_CASE_METHOD(Runs, "an earlier recording is kept once, and the user's files stay in place") {
    record("first");
    write("out/notes.process", "mine");
    const Run second = record("second");
    write("out.old/plot.png", "mine");
    const Run third = record("third");
    CHECK(claim(third).empty());
    CHECK(list("out") == Names{"manifest", "third.process", "notes.process"});
    CHECK(list("out.old") == Names{"manifest", "second.process", "plot.png"});
    CHECK(run_recorded_in((path / "out.old").c_str()) == second.id);
}

TEST_CASE_METHOD(Runs, "what is not a recording is refused and left alone") {
    write("file", "mine");
    CHECK_THAT(claim(begin("file")), ContainsSubstring("is a file"));
    CHECK_THAT(claim(begin("file/below")), ContainsSubstring("Not a directory"));
    write("folder/manifest", "mine");
    CHECK_THAT(claim(begin("folder")), ContainsSubstring("not a recording"));
    CHECK(read("file") + read("folder/manifest") == "minemine");

    const Run kept = record("kept");
    SECTION("a folder") { write("out.old/thesis", "mine"); }
    SECTION("a file") { write("out.old", "mine"); }
    SECTION("a link to another recording") {
        record("other", "other");
        fs::create_symlink("other", path / "out.old");
    }
    CHECK_THAT(claim(begin()), ContainsSubstring("out.old', which exists and is not a recording"));
    CHECK(list("out") == Names{"manifest", "kept.process"});
    CHECK(run_recorded_in(kept.directory.c_str()) == kept.id);
}

TEST_CASE_METHOD(Runs, "a link stays, and its target is rotated") {
    record("first", "real");
    fs::create_symlink("real", path / "link");
    record("second", "link/");
    CHECK(fs::is_symlink(path / "link"));
    CHECK(list("real") == Names{"manifest", "second.process"});
    CHECK(list("real.old") == Names{"manifest", "first.process"});
}

TEST_CASE_METHOD(Runs, "a straggler does not displace a later run, but a clock set back is no obstacle") {
    Run straggler = begin();
    straggler.id -= 1'000'000;
    record("later");
    CHECK_THAT(claim(straggler), ContainsSubstring("a later run"));
    CHECK(list(".") == Names{"out"});

    Run future = begin();
    future.id += 3600'000'000'000;
    REQUIRE(claim(future).empty());
    CHECK(claim(begin()).empty());
}

TEST_CASE_METHOD(Runs, "processes of one run that race rotate once") {
    record("earlier");
    const Run run = begin();
    int gate[2];
    REQUIRE(pipe(gate) == 0);
    std::vector<pid_t> children;
    for (int i = 0; i < 16; ++i) {
        children.push_back(fork());
        if (children.back() != 0) continue;
        close(gate[1]);
        char byte = 0;
        _exit(::read(gate[0], &byte, 1) == 0 && claim_directory(run, "").empty() ? 0 : 1);
    }
    close(gate[0]);
    close(gate[1]);
    for (const pid_t child : children) {
        int status = -1;
        waitpid(child, &status, 0);
        CHECK(status == 0);
    }
    CHECK(list("out") == Names{"manifest"});
    CHECK(list("out.old") == Names{"manifest", "earlier.process"});
}

TEST_CASE_METHOD(Runs, "a token gives back its run") {
    Run run = begin("with:colon and\nnewline");
    run.live = Path("/live:1");
    Run parsed;
    REQUIRE(parse_token(token_of(run).view(), parsed));
    CHECK(parsed.id == run.id);
    CHECK(parsed.directory.view() == run.directory.view());
    CHECK(parsed.live.view() == run.live.view());
    for (const char* bad : {"", "1", "1:2:/", "x:1:/", "1:1:a", "1:1:/a", "1:99999999999999999999:/"}) {
        CHECK_FALSE(parse_token(bad, parsed));
    }
    CHECK_FALSE(begin_run(std::string(5000, 'a'), parsed).empty());
}

TEST_CASE_METHOD(LiveRun, "only files that nobody holds are collected, without their unused tails") {
    write(live / "done.process", process_file(run));
    write(live / "daemon.process", process_file(run));
    {
        const sys::File held((live / "daemon.process").c_str(), O_RDONLY);
        REQUIRE(flock(held.fd(), LOCK_SH) == 0);
        CHECK(collect_live_files(path / "out") == 0);
        CHECK(list(live) == Names{"daemon.process"});
        CHECK(read("out/done.process") == process_file(run).substr(0, 512));
    }
    CHECK(collect_live_files(path / "out") == 0);
    CHECK(list("out") == Names{"manifest", "done.process", "daemon.process"});
    CHECK_FALSE(fs::exists(parent));
}

TEST_CASE_METHOD(LiveRun, "a file that cannot be copied is kept") {
    write(live / "a.process", process_file(run));
    write("out/a.process/in the way", "");
    CHECK(collect_live_files(path / "out") == EISDIR);
    CHECK(read(live / "a.process") == process_file(run));
    CHECK(list("out") == Names{"manifest", "a.process"});
}

TEST_CASE_METHOD(LiveRun, "a leftover live folder goes with its recording") {
    write(live / "a.process", process_file(run));
    record("second");
    CHECK(fs::exists(live / "a.process"));
    record("third");
    CHECK_FALSE(fs::exists(parent));
}

TEST_CASE_METHOD(LiveRun, "a manifest cannot point the removal at another folder") {
    Run forged = begin("forged");
    fs::path victim = path / "victim";
    SECTION("anywhere") { forged.live = Path(victim.native()); }
    SECTION("another run's") { forged.live = Path((victim = live).native()); }
    SECTION("through ..") {
        forged.id = run.id;
        forged.live = Path(live.native(), "/../../../..", victim.native());
    }
    SECTION("through a link") {
        forged.id = run.id;
        fs::create_symlink(victim, parent / "abc");
        forged.live = Path((parent / "abc").native());
    }
    write(victim / "a.process", process_file(forged));
    REQUIRE(claim(forged).empty());
    collect_live_files(path / "forged");
    record("second", "forged");
    record("third", "forged");
    CHECK(list(victim) == Names{"a.process"});
}
