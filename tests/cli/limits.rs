//! The limits hold for unusual bots and on unusual machines.
#![cfg(all(target_os = "linux", not(feature = "unstable-portable")))]

use std::process::Command;

use serde_json::Value;

use crate::{
    scripted::*,
    support::{BINARY, Folder, Ran},
};

/// Runs Palestra in a private mount namespace, after the shell command `mount` has changed it.
fn run_with_mount(folder: &Folder, mount: &str, arguments: &str) -> Ran {
    let script = format!("{mount} && exec \"$0\" {arguments}");
    let mut shell = Command::new("unshare");
    shell.args(["--mount", "--map-root-user", "sh", "-c", &script, BINARY]);
    shell.current_dir(folder.path("")).output().unwrap().into()
}

/// Plays `command` in the first seat of one match, and returns the record.
fn play(folder: &Folder, command: &str, flags: &str) -> Value {
    folder.run(&format!("play musketeers '{command}' builtin:random --json {flags}")).ok().json()
}

#[test]
#[ignore = "needs a mount namespace"]
fn children_count_where_the_load_average_file_never_changes() {
    // The pause lets the watchdog look once before there is any child to find.
    let cases = [
        ("sleep 0.3; for i in $(seq 60); do sleep 600 & done; wait", "processes"),
        ("sleep 0.3; (head -c 200000000 /dev/zero; sleep 600) | tail -n 1", "memory"),
    ];
    for (turn, kind) in cases {
        let folder = Folder::new();
        folder.write("loadavg", "0.00 0.00 0.00 0/0 0\n");
        folder.bot("greedy", on_turn(turn));
        let settings = "processes = 20\nmemory = '100MiB'\nmove_time = '10s'";
        folder.league(settings, MUSKETEERS, &["greedy", "other"]);
        run_with_mount(&folder, "mount --bind loadavg /proc/loadavg", "run t.toml").ok();
        let log = folder.log();
        forfeited(log.iter().find(|record| names(record)[0] == "greedy").unwrap(), kind, &[]);
    }
}

/// The main thread of this program ends, and only then does another thread fill 200 MB.
const OUTLIVES_MAIN: &str = r"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static pthread_t main_thread;
static void *hoard(void *unused) {
    pthread_join(main_thread, NULL);
    memset(malloc(200000000), 1, 200000000);
    for (;;) pause();
}
int main(void) {
    pthread_t thread;
    main_thread = pthread_self();
    pthread_create(&thread, NULL, hoard, NULL);
    pthread_exit(NULL);
}";

#[test]
#[ignore = "needs cc"]
fn memory_counts_after_the_main_thread_has_ended() {
    let folder = Folder::new();
    folder.write("bot.c", OUTLIVES_MAIN);
    let mut build = Command::new("cc");
    build.args(["-fno-builtin", "-pthread", "-o", "bot", "bot.c"]).current_dir(folder.path(""));
    assert!(build.status().unwrap().success());
    forfeited(&play(&folder, "./bot", "--memory 40MiB --start-time 10s"), "memory", &["40.0 MiB"]);
}

/// This bot never moves. It shares its core with short-lived children that it does not wait for,
/// so the kernel keeps no record of their processor time.
const FORGETS_ITS_CHILDREN: &str = r#"
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
def spin():
    end = time.monotonic() + 0.15
    while time.monotonic() < end:
        pass
input()
print('{"ready":true}', flush=True)
input()
while True:
    for _ in range(24):
        if os.fork() == 0:
            spin()
            os._exit(0)
    spin()
"#;

#[test]
#[ignore = "needs Python"]
fn children_under_an_ignored_sigchld_do_not_excuse_a_late_bot() {
    let folder = Folder::new();
    folder.write("bot.py", FORGETS_ITS_CHILDREN);
    let record = play(&folder, "python3 bot.py", "--move-time 1s --start-time 1min");
    forfeited(&record, "timeout", &[]);
}

#[test]
#[ignore = "needs Landlock and a mount namespace"]
fn a_full_temporary_folder_blames_no_bot() {
    let folder = Folder::new();
    folder.bot("writer", on_start("head -c 1000000 /dev/zero >$TMPDIR/table || exit 1; ready"));
    folder.league("sandbox = true", MUSKETEERS, &["writer", "other"]);
    let mount = "mkdir small && mount -t tmpfs -o size=256k none small && export TMPDIR=$PWD/small";
    run_with_mount(&folder, mount, "run t.toml").refused("No space left").says("TMPDIR");
    assert_eq!(folder.logged(), 0);
    folder.run("run t.toml").ok();
    assert_eq!(folder.logged(), 2);
    folder.log().iter().for_each(no_forfeit);
}

#[test]
#[ignore = "needs Java"]
fn java_gets_half_of_the_memory_as_its_heap_unless_it_asks_for_another_size() {
    let folder = Folder::new();
    let code = r#"class Heap { public static void main(String[] words) throws Exception {
        long size = Runtime.getRuntime().maxMemory() >> 20;
        java.nio.file.Files.writeString(java.nio.file.Path.of("heap"), "" + size);
    } }"#;
    folder.write("Heap.java", code);
    for (command, mebibytes) in [("java Heap.java", 300), ("java -Xmx100m Heap.java", 100)] {
        play(&folder, command, "--memory 600MiB --start-time 1min");
        // Some collectors keep a part of the heap out of this figure.
        let heap: u32 = folder.read("heap").parse().unwrap();
        assert!((mebibytes * 8 / 10..=mebibytes).contains(&heap), "{command}: {heap} MiB");
    }
}
