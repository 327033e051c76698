//! Writes bots in plain shell that do what a test tells them to, and leagues to put them in.

use std::{
    collections::BTreeSet,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::Value;

use crate::support::{Folder, Ran};

/// Shell code for each moment of a bot's life. `$m` is the first legal move, `$ply` the ply, and
/// `$turns` and `$matches` count from 1.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub first: &'a str,
    pub start: &'a str,
    pub turn: &'a str,
    pub end: &'a str,
}

/// This bot plays the first legal move at once.
pub const PLAIN: Script = Script { first: ":", start: "ready", turn: "move", end: ":" };

pub const fn on_turn(turn: &str) -> Script<'_> {
    Script { turn, ..PLAIN }
}

pub const fn on_start(start: &str) -> Script<'_> {
    Script { start, ..PLAIN }
}

impl Folder {
    /// Writes NAME.sh, and returns the BOT argument for it.
    pub fn bot(&self, name: &str, Script { first, start, turn, end }: Script) -> String {
        let code = format!(
            r#"ready() {{ echo '{{"ready":true}}'; }}
move() {{ echo "{{\"ply\":$ply,\"move\":\"$m\"}}"; }}
matches=0
{first}
while IFS= read -r line; do
  case $line in
  '{{"type":"start"'*) matches=$((matches + 1)) turns=0
    {start}
    ;;
  '{{"type":"turn"'*) turns=$((turns + 1)) m=${{line##*'"legal":["'}} ply=${{line#*'"ply":'}}
    m=${{m%%'"'*}} ply=${{ply%%,*}}
    {turn}
    ;;
  '{{"type":"end"'*) {end}
    ;;
  esac
done
"#
        );
        self.write(&format!("{name}.sh"), code);
        format!("'sh {name}.sh'")
    }

    /// Plays one match of Musketeers against `random`, and returns its record.
    pub fn record(&self, script: Script, flags: &str) -> Value {
        let bot = self.bot("bot", script);
        self.run(&format!("play musketeers {bot} builtin:random --seed 1 --json {flags}"))
            .ok()
            .json()
    }

    /// Writes t.toml. A bot is NAME.sh where that exists, and otherwise `random`.
    pub fn league(&self, settings: &str, game: &str, bots: &[&str]) {
        let table = |name: &&str| {
            let is_scripted = self.path(&format!("{name}.sh")).exists();
            let command =
                if is_scripted { format!("sh {name}.sh") } else { "builtin:random".into() };
            format!("[[bots]]\nname = {}\ncommand = \"{command}\"\n", Value::from(*name))
        };
        let bots: String = bots.iter().map(table).collect();
        self.write("t.toml", format!("{settings}\n[[games]]\n{game}\n{bots}"));
    }

    pub fn log(&self) -> Vec<Value> {
        self.lines(LOG)
    }

    /// Counts the lines that the log has so far.
    pub fn logged(&self) -> usize {
        std::fs::read(self.path(LOG))
            .unwrap_or_default()
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count()
    }

    pub fn spawn(&self, arguments: &str) -> Background {
        let mut command = self.command(arguments);
        Background(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    /// Says whether any of the process ids that bots wrote to `pids` is still in use.
    pub fn has_survivors(&self) -> bool {
        let pid = |word: &str| Pid::from_raw(word.parse().unwrap()).unwrap();
        self.read("pids").split_whitespace().any(|word| test_kill_process(pid(word)).is_ok())
    }
}

pub const LOG: &str = "results/t/matches.jsonl";
pub const MUSKETEERS: &str = "game = \"musketeers\"";
pub const THREE_SEATS: &str = "game = \"cartagena\"\nplayers = 3\noptions = { max_turns = 9 }";

/// A running `palestra`, killed if the test ends first.
pub struct Background(Option<Child>);

impl Background {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(self.0.as_ref().unwrap()), signal).unwrap();
    }

    pub fn id(&self) -> u32 {
        self.0.as_ref().unwrap().id()
    }

    /// Reads its stderr up to the first line that contains `text`.
    pub fn wait_until_it_says(&mut self, text: &str) {
        let stderr = std::io::BufReader::new(self.0.as_mut().unwrap().stderr.as_mut().unwrap());
        assert!(std::io::BufRead::lines(stderr).any(|line| line.unwrap().contains(text)));
    }

    pub fn wait(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[track_caller]
pub fn until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "waited in vain");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Returns the fields of each match that must not depend on how the league was run, in order of id.
pub fn essence(log: &[Value]) -> Vec<String> {
    let fields = ["id", "game", "deal", "seed", "bots", "bot_seeds", "moves", "scores", "ranks"];
    let line = |record: &Value| fields.map(|field| record[field].to_string()).join(" ");
    let mut lines: Vec<_> = log.iter().map(line).collect();
    lines.sort();
    lines
}

pub fn names(record: &Value) -> Vec<&str> {
    record["bots"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect()
}

/// Checks that seat 0 alone forfeited, and returns the detail.
#[track_caller]
pub fn forfeited<'a>(record: &'a Value, kind: &str, words: &[&str]) -> &'a str {
    let [forfeit] = &record["forfeits"].as_array().unwrap()[..] else { panic!("{record}") };
    assert_eq!((&forfeit["seat"], &forfeit["kind"]), (&0.into(), &kind.into()), "{forfeit}");
    let detail = forfeit["detail"].as_str().unwrap();
    assert!(words.iter().all(|word| detail.contains(word)), "{words:?} are not all in: {detail}");
    detail
}

#[track_caller]
pub fn no_forfeit(record: &Value) {
    assert_eq!(record["forfeits"], serde_json::json!([]));
}

/// Returns each bot that said something in its `info`, with what it said.
pub fn said_in_info(log: &[Value]) -> Vec<String> {
    let said =
        |record: &Value| Some(format!("{} {}", names(record)[0], record["info"]["0"].as_str()?));
    BTreeSet::from_iter(log.iter().filter_map(said)).into_iter().collect()
}
