//! `palestra check` names each cause and its fix.

use crate::support::{Folder, Ran};

const READY: &str = r#"echo '{"ready":true}'"#;
const MOVE: &str = r#"echo "{\"move\":\"$move\"}""#;

/// The shell code that a bot runs at each point. `$move` is the first legal move.
pub struct Script<'a> {
    pub start: &'a str,
    pub turn: &'a str,
    pub end: &'a str,
    pub last: &'a str,
}

pub const SOUND: Script = Script { start: READY, turn: MOVE, end: ":", last: ":" };

impl Script<'_> {
    pub fn text(&self) -> String {
        let Self { start, turn, end, last } = self;
        format!(
            r#"while read -r line; do
  case $line in
    '{{"type":"start"'*) {start} ;;
    '{{"type":"turn"'*) move=${{line#*'"legal":["'}}; move=${{move%%'"'*}}; {turn} ;;
    *) {end} ;;
  esac
done
{last}
"#
        )
    }

    fn check(&self, flags: &str) -> Ran {
        let folder = Folder::new();
        folder.write("bot.sh", self.text());
        folder.run(&format!("check 'sh bot.sh' --game musketeers --seed 1 {flags}"))
    }
}

#[test]
fn a_sound_bot_passes_in_every_game() {
    let ran = Folder::new().run("check builtin:random").ok().prints("0 faults, 0 warnings.");
    assert_eq!(ran.stdout.matches("ok     2 matches").count(), 5, "{ran:?}");
    let options = "check builtin:random --game cartagena --players 4 --set mode=tortuga";
    Folder::new().run(options).ok().prints("cartagena   ok     4 matches");
}

#[test]
fn no_flush() {
    let buffered = Script { start: ":", last: READY, ..SOUND };
    buffered.check("--start-time 300ms").exits(1).prints("only once its input").prints("flush");
}

#[test]
fn no_answer_to_start_ends_the_check() {
    let folder = Folder::new();
    folder.write("bot.sh", Script { start: ":", ..SOUND }.text());
    let ran = folder.run("check 'sh bot.sh' --start-time 300ms").exits(1);
    let ran = ran.prints("did not answer `start` within 300ms").prints(r#"{"ready":true}"#);
    assert!(!ran.stdout.contains("bloc"), "{ran:?}");
}

#[test]
fn a_python_dict() {
    let ran = Script { start: r#"echo "{'ready': True}""#, ..SOUND }.check("");
    ran.exits(1).prints("a Python dict in place of JSON").prints("json.dumps");
}

#[test]
fn an_illegal_move() {
    let ran = Script { turn: r#"echo '{"move":"a1-e5"}'"#, ..SOUND }.check("");
    ran.exits(1).prints("illegal at ply 0").prints("played `a1-e5`").prints("Fix: play one of");
}

#[test]
fn a_crash_comes_with_its_trace_as_text() {
    let turn = r"printf 'Traceback:\n\033[2Jline 7\n' >&2; exit 3";
    let ran = Script { turn, ..SOUND }.check("").exits(1).prints("exited with code 3");
    ran.prints("Traceback:\n    \\u{1b}[2Jline 7").prints("--trace");
}

#[test]
#[ignore = "needs Landlock"]
fn a_sandboxed_bot_that_writes_in_its_own_folder_is_told_of_tmpdir() {
    let start = format!("echo >bot.log || exit 1; {READY}");
    let logs = Script { start: &start, ..SOUND };
    logs.check("").ok();
    let ran = logs.check("--sandbox").exits(1).prints("cannot write in its own folder");
    ran.prints("If it plays without --sandbox, write files only in the folder that TMPDIR names");
    Script { start: &start.replace("bot.log", "$TMPDIR/bot.log"), ..SOUND }.check("--sandbox").ok();
}

#[test]
fn a_slow_start_is_a_warning_and_then_a_fault() {
    let start = format!("sleep 1.2; {READY}");
    let slow = Script { start: &start, turn: r#"echo '{"resign":true}'"#, ..SOUND };
    slow.check("--start-time 2s --margin 1m").ok().prints("Warning: slow start");
    slow.check("--start-time 1100ms --margin 0s").exits(1).prints("`start_time`");
}

#[test]
fn time_nearly_used_up_is_a_warning_and_more_is_a_fault() {
    let turn = format!("[ -e slept ] || {{ : >slept; sleep 0.3; }}; {MOVE}");
    let slow = Script { turn: &turn, ..SOUND };
    slow.check("--move-time 320ms --margin 1m")
        .ok()
        .prints("time nearly used up")
        .prints("`time_ms`");
    slow.check("--move-time 100ms").exits(1).prints("Fault: too slow").prints("and has 100.0 ms");
}

#[test]
fn a_thinking_bot_gets_short_matches() {
    let folder = Folder::new();
    folder.write(
        "bot.sh",
        Script { turn: &format!("sleep 0.7; echo >>plies; {MOVE}"), ..SOUND }.text(),
    );
    folder.run("check 'sh bot.sh' --game cartagena --move-time 1m").ok();
    assert!(folder.read("plies").len() <= 10);
}

#[test]
fn a_bot_that_leaves_after_one_match_is_warned() {
    let ran = Script { end: "echo KeyError >&2; exit 1", ..SOUND }.check("");
    ran.ok().prints("plays only one match").prints("exited with code 1").prints("KeyError");
}

#[test]
fn a_bot_that_remembers_its_last_match_is_at_fault_unless_restarted() {
    let turn = format!(r#"[ -z "$played" ] || move=a1-e5; {MOVE}"#);
    let stale = Script { turn: &turn, end: "played=1", ..SOUND };
    stale.check("").exits(1).prints("cannot play a second match").prints("restart = true");
    stale.check("--restart").ok();
}

#[test]
fn ignoring_the_end_of_input() {
    Script { last: "sleep 60", ..SOUND }.check("").exits(1).prints("ignores the end of input");
}

#[test]
fn what_cannot_be_run_is_refused() {
    Folder::new().run("check 'sh missing.sh'").refused("missing.sh");
    Folder::new().run("check builtin:human").refused("palestra play");
}
