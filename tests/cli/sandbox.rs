//! The sandbox is tested against files, processes and loopback servers that these tests make.
#![cfg(all(target_os = "linux", not(feature = "unstable-portable")))]

use std::{
    fs,
    net::{TcpListener, UdpSocket},
    os::unix::{net::UnixListener, process::CommandExt},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::{
    scripted::*,
    support::{BINARY, Folder, Ran, source},
};

const NOBODY: u32 = 65534;

/// These select the Landlock of Linux 6.8, and that of the running kernel.
const ABIS: [&str; 2] = ["4", "99"];

/// Lists the current user, and an ordinary one too if the current user is root.
fn users() -> Vec<Option<u32>> {
    if rustix::process::geteuid().is_root() { vec![None, Some(NOBODY)] } else { vec![None] }
}

/// Makes a command that runs `program` as `user`, with the system's own runtimes.
fn command_as(folder: &Folder, user: Option<u32>, program: &str) -> Command {
    let mut command = Command::new(program);
    if let Some(user) = user {
        command.uid(user).gid(user).env("PATH", "/usr/bin:/bin").env("HOME", folder.path(""));
    }
    command.current_dir(folder.path("")).env("PALESTRA_TEST_SECRET", "1");
    command
}

/// Gives `user` the folder, with a copy of the binary.
fn hand_over(folder: &Folder, user: Option<u32>) {
    // The build folder may be out of another user's reach.
    assert!(
        Command::new("cp").arg(BINARY).arg(folder.path("palestra")).status().unwrap().success()
    );
    if let Some(user) = user {
        assert!(
            Command::new("chown")
                .args(["-R", &user.to_string()])
                .arg(folder.path(""))
                .status()
                .unwrap()
                .success()
        );
    }
}

fn run_as(folder: &Folder, user: Option<u32>, abi: &str) -> Ran {
    hand_over(folder, user);
    let mut run = command_as(folder, user, folder.path("palestra").to_str().unwrap());
    run.args(["run", "t.toml"]).env("PALESTRA_LANDLOCK_ABI", abi).output().unwrap().into()
}

/// Plays the spy from the path `script`, and lists the actions that worked in each of its matches.
fn actions_that_worked(script: &str, user: Option<u32>, abi: &str) -> Vec<Value> {
    let folder = Folder::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(folder.path("socket")).unwrap();
    let mut victim = command_as(&folder, user, "cat").stdin(Stdio::piped()).spawn().unwrap();
    let targets = json!({"pid": victim.id(), "tcp": tcp.local_addr().unwrap().port(), "udp": udp.local_addr().unwrap().port()});
    folder.write(script, fs::read(source("tests/fixtures/spy.py")).unwrap());
    folder.write(&script.replace("spy.py", "targets.json"), targets.to_string());
    folder.write("book/openings", "");
    folder.bot("rival", PLAIN);
    folder.league("sandbox = true\nstart_time = \"1min\"", MUSKETEERS, &["rival"]);
    folder.write(
        "t.toml",
        folder.read("t.toml")
            + &format!("[[bots]]\ncommand = \"python3 {script}\"\nread = [\"book\"]"),
    );

    run_as(&folder, user, abi).ok();
    victim.wait().unwrap();
    let log = folder.log();
    log.iter().for_each(no_forfeit);
    log.iter()
        .map(|record| record["info"].as_object().unwrap().values().next().unwrap().clone())
        .collect()
}

#[test]
#[ignore = "needs Landlock and Python"]
fn a_bot_reaches_only_what_is_its_own() {
    let own = json!(["own folder", "granted", "fresh scratch", "own signal", "own group"]);
    for user in users() {
        // The spy plays from a folder of its own, and from the one with the results and its rival.
        for (script, abi) in
            ["spy/spy.py", "spy.py"].into_iter().zip(ABIS).chain([("spy.py", ABIS[0])])
        {
            assert_eq!(
                actions_that_worked(script, user, abi),
                [own.clone(), own.clone()],
                "{user:?} {script} {abi}"
            );
        }
    }
}

/// Each line uses threads, child processes, locks or file copies, as ordinary bots and builds do.
const ORDINARY_WORK: &str = r#"
set -e
cd "$TMPDIR"
python3 - <<'END'
import asyncio, concurrent.futures, errno, fcntl, os, shutil, socket, sqlite3, subprocess, time
assert list(concurrent.futures.ThreadPoolExecutor(4).map(abs, [-1, -2])) == [1, 2]
assert subprocess.check_output(["echo", "a"], pipesize=1 << 17) == b"a\n"
async def child():
    return await (await asyncio.create_subprocess_exec("true")).wait()
assert asyncio.run(child()) == 0
with sqlite3.connect("book") as book:
    book.execute("create table moves (move)")
shutil.copyfile("book", "copy")
assert sqlite3.connect("copy").execute("select * from moves").fetchall() == []
reader, writer = os.pipe()
size = fcntl.fcntl(reader, fcntl.F_GETPIPE_SZ)
fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 2 * size)
assert fcntl.fcntl(reader, fcntl.F_GETPIPE_SZ) == size
assert os.sendfile(writer, os.open("book", os.O_RDONLY), 0, 6) == 6 and os.read(reader, 6) == b"SQLite"
ends = socket.socketpair()
ends[1].send(b"a")
try:
    raise SystemExit(f"sendfile read {os.sendfile(writer, ends[0].fileno(), 0, 1)} bytes of a socket")
except OSError as error:
    assert error.errno == errno.ESPIPE
fcntl.flock(open("copy"), fcntl.LOCK_EX)
assert time.process_time() > 0 and time.thread_time() > 0
END
node -e 'require("child_process").execSync("true"); new (require("worker_threads").Worker)("", {eval: true})'
cat >Work.java <<'END'
import java.nio.file.*;
class Work { public static void main(String[] words) throws Exception {
    Files.copy(Path.of("copy"), Path.of("copy2"));
    java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    System.exit(new ProcessBuilder("cmp", "copy", "copy2").start().waitFor());
} }
END
java Work.java
printf '#include <pthread.h>\nvoid *f(void *p) { return p; }
int main(void) { pthread_t t; return pthread_create(&t, 0, f, 0) || pthread_join(t, 0); }' >work.c
make -j2 LDLIBS=-pthread work
mkdir src
echo 'fn main() { std::thread::spawn(|| ()).join().unwrap() }' >src/main.rs
printf '[package]\nname = "work"\nedition = "2021"' >Cargo.toml
cargo build --offline
touch new; cp new newer; mv newer newest; ls -l | sort | grep newest; timeout 60 sleep 0.01
"#;

#[test]
#[ignore = "needs Landlock, Python, Node, Java, cc and make"]
fn threads_children_locks_and_build_tools_work() {
    let folder = Folder::new();
    folder.write("work.sh", ORDINARY_WORK);
    let script = on_start("sh work.sh >&2 || exit 1; ready");
    no_forfeit(&folder.record(script, "--sandbox --start-time 5min"));
}

#[test]
#[ignore = "needs Landlock"]
fn a_bot_gets_the_variables_of_its_env() {
    let folder = Folder::new();
    folder.bot("needs", on_start(r#"[ "$DEPTH $TZ" = "3 UTC-2" ] || exit 1; ready"#));
    folder.league("sandbox = true", MUSKETEERS, &["other", "needs"]);
    folder.write("t.toml", folder.read("t.toml") + "env = { DEPTH = '3', TZ = 'UTC-2' }");
    Ran::from(folder.command("run t.toml").env("TZ", "UTC").output().unwrap()).ok();
    folder.log().iter().for_each(no_forfeit);
}

#[test]
#[ignore = "needs Landlock"]
fn forks_and_files_past_the_limits_cost_that_bot_alone() {
    for (user, (turn, kind)) in users().into_iter().flat_map(|user| {
        [
            ("for i in $(seq 200); do setsid sleep 600 & done; wait", "processes"),
            ("for i in $(seq 30); do head -c 900000 /dev/zero >$TMPDIR/$i; done; sleep 600", "scratch"),
            ("exec head -c 9000000 /dev/zero 3>&1 >$TMPDIR/one", "scratch"),
            ("exec 3>$TMPDIR/a 4>$TMPDIR/b; rm $TMPDIR/*; for i in 3 4; do head -c 900000 /dev/zero >&$i; done; sleep 600", "scratch"),
        ]
        .map(|case| (user, case))
    }) {
        let folder = Folder::new();
        folder.bot("greedy", on_turn(turn));
        folder.league("sandbox = true\nprocesses = 30\nscratch = \"1MB\"\nmove_time = \"20s\"", MUSKETEERS, &["greedy", "other"]);
        run_as(&folder, user, ABIS[0]).ok();
        forfeited(folder.log().iter().find(|record| names(record)[0] == "greedy").unwrap(), kind, &[]);
    }
}

#[test]
#[ignore = "needs Landlock"]
fn the_scratch_folder_goes_with_the_match() {
    let record = Folder::new().record(
        on_turn(r#"mkdir -m 300 -p $TMPDIR/a; echo "{\"move\":\"$m\",\"info\":\"$TMPDIR\"}""#),
        "--sandbox",
    );
    let scratch = record["info"]["0"].as_str().unwrap();
    assert!(scratch.contains("palestra-") && !fs::exists(scratch).unwrap());
}

#[test]
#[ignore = "needs Landlock"]
fn a_scratch_folder_serves_again_only_if_it_was_never_used() {
    let folder = Folder::new();
    // It leaves a file when it plays the guards, which is every other match.
    let start =
        r#"found=$(echo $TMPDIR/*); case $line in *'"seat":1'*) : >$TMPDIR/cards;; esac; ready"#;
    let turn = r#"echo "{\"move\":\"$m\",\"info\":\"$found\"}""#;
    folder.bot("keeps", Script { start, turn, ..PLAIN });
    folder.league("sandbox = true\nrounds = 10", MUSKETEERS, &["keeps", "other"]);
    folder.run("run t.toml --jobs 1").ok();
    for record in folder.log() {
        let found = record["info"].as_object().unwrap().values().next().unwrap();
        let scratch = found.as_str().unwrap().strip_suffix("/*").expect("it is empty");
        assert!(!fs::exists(scratch).unwrap());
    }
}

#[test]
#[ignore = "needs Landlock and Python"]
fn a_virtual_environment_needs_no_setting() {
    let folder = Folder::new();
    let made = Command::new("python3")
        .args(["-m", "venv", "--without-pip", "env"])
        .current_dir(folder.path(""))
        .status();
    assert!(made.unwrap().success());
    let version = fs::read_dir(folder.path("env/lib")).unwrap().next().unwrap().unwrap();
    fs::copy(
        source("sample-bots/python/bot.py"),
        version.path().join("site-packages/installed.py"),
    )
    .unwrap();
    folder.write(
        "ana/sibling.py",
        "import runpy\nrunpy.run_module('installed', run_name='__main__')",
    );
    folder.write("ana/bot.py", "import sibling");
    no_forfeit(
        &folder
            .run("play bloc 'env/bin/python ana/bot.py' builtin:random --sandbox --json")
            .ok()
            .json(),
    );
}

#[test]
#[ignore = "needs Landlock"]
fn a_build_is_confined_too() {
    let folder = Folder::new();
    folder.bot("source", PLAIN);
    folder.league(
        "sandbox = true\nseed = 1",
        "game = \"cartagena\"\noptions = { max_turns = 3 }",
        &["other"],
    );
    let build = format!(
        "! cat '{0}/t.toml' && ! touch '{0}/x' && cp source.sh built.sh",
        folder.path("").display()
    );
    folder.write("build.sh", build);
    folder.write(
        "t.toml",
        folder.read("t.toml")
            + "[[bots]]\nname = \"b\"\nbuild = \"sh build.sh\"\ncommand = \"sh built.sh\"",
    );
    folder.run("run t.toml").ok().says("guess this small seed");
    folder.log().iter().for_each(no_forfeit);
}

#[test]
#[ignore = "needs Landlock, and root to be a user with no other process"]
fn too_few_processes_blame_no_bot() {
    const LONER: u32 = 65533;
    let folder = Folder::new();
    folder.league("sandbox = true", MUSKETEERS, &["a", "b"]);
    hand_over(&folder, Some(LONER));
    let is_enough = |limit: &u32| {
        let mut run = command_as(&folder, Some(LONER), "prlimit");
        run.args([&format!("--nproc={limit}"), "./palestra", "run", "t.toml"]);
        let ran = Ran::from(run.output().unwrap());
        ran.code == Some(0) || !ran.refused("temporarily unavailable").stdout.is_empty()
    };
    assert!((1..50).find(is_enough).unwrap() > 6);
    assert_eq!(folder.logged(), 2);
    folder.log().iter().for_each(no_forfeit);
}

#[test]
fn a_kernel_that_cannot_enforce_it_is_refused() {
    let folder = Folder::new();
    let mut play = folder.command("play bloc builtin:random builtin:random --sandbox");
    Ran::from(play.env("PALESTRA_LANDLOCK_ABI", "2").output().unwrap()).refused("Linux 6.2");
}
