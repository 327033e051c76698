//! `palestra replay` shows a logged match, or feeds it to a bot again.

use std::{
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Exit,
    match_args::check_builtins,
    outcome::{describe, headline, seated, write_debug, write_position, write_result},
    output,
};
use crate::{
    games::{Setup, Viewer},
    record::{
        LOG_FILE, Limits, LogReader, MANIFEST_FILE, Record, create_parent, debug_path, read_debug,
    },
    referee::{self, PlayerKind, Referee, RefereeSettings, SeatReplay},
    report::site,
    roster::{Bot, Roster},
    text::{count, printable},
};

const EXAMPLES: &str = "\
Examples:
  palestra replay results/demo                       # lists the matches
  palestra replay results/demo --match 3fa2 --as 1
  palestra replay results/demo --match 3fa2 --html match.html
  palestra replay match.jsonl --as 0 --bot 'python3 bot.py'
  palestra replay match.jsonl --as 0 --messages input.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A results folder or a log
    path: PathBuf,
    /// The match's id, or its beginning
    #[arg(long = "match", value_name = "ID")]
    id: Option<String>,
    /// Show only what this seat could see; also the seat for --bot and --messages
    #[arg(long = "as", value_name = "SEAT")]
    seat: Option<usize>,
    /// Write the match to this file, as a page that opens in a browser
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bot", "messages", "debug"])]
    html: Option<PathBuf>,
    /// Feed the seat's messages to this bot, and stop where it departs from the log
    #[arg(long)]
    bot: Option<String>,
    /// Write the seat's messages to this file, as input for a bot in a debugger
    #[arg(long, value_name = "FILE")]
    messages: Option<PathBuf>,
    /// Run the bot of --bot in the sandbox (Linux only)
    #[arg(long, requires = "bot")]
    sandbox: bool,
    /// Also show the bots' debug output, which a results folder keeps
    #[arg(long)]
    debug: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let out = &mut BufWriter::new(output::stdout());
        match self.choose()? {
            Some(record) => self.replay(&record, out)?,
            None if self.bot.is_some() || self.messages.is_some() || self.html.is_some() => {
                bail!(self.ask_for_one())
            }
            None => self.list(out)?,
        }
        out.flush()?;
        Ok(Exit::Done)
    }

    /// Finds the match that the user asked for. Returns `None` if several fit.
    fn choose(&self) -> Result<Option<Record>> {
        let (mut chosen, mut is_ambiguous) = (None::<Record>, false);
        let mut reader = LogReader::open(&self.path)?;
        while let Some(line) = reader.next_line()? {
            let record: Record = line.parse()?;
            if !self.is_asked_for(&record) || chosen.as_ref() == Some(&record) {
                continue;
            }
            // `play` gives one id to the matches with the same seed and names.
            is_ambiguous |= chosen.is_some();
            if chosen.is_some_and(|chosen| self.id.is_none() || chosen.id != record.id) {
                return Ok(None);
            }
            chosen = Some(record);
        }
        if is_ambiguous {
            tracing::info!("several matches have this id; this is the last");
        }
        let which =
            self.id.as_ref().map(|id| format!(" whose id begins with `{id}`")).unwrap_or_default();
        chosen.map(Some).with_context(|| format!("{} holds no match{which}", self.path.display()))
    }

    fn ask_for_one(&self) -> String {
        let path = self.path.display();
        match &self.id {
            None => format!("{path} holds several matches; choose one with --match ID"),
            Some(id) => format!(
                "--match {id} is ambiguous: several ids in {path} begin with it; give more of the id"
            ),
        }
    }

    /// Returns the results folder, or the folder of a lone log.
    fn folder(&self) -> &Path {
        if self.path.is_dir() { &self.path } else { self.path.parent().unwrap_or(Path::new("")) }
    }

    /// Refuses an output file that the match or the bot of `--bot` is read from, and makes its folder.
    fn prepare_output(&self, file: &Path, record: &Record) -> Result<()> {
        let dir = self.folder();
        let mut inputs = vec![self.path.clone(), dir.join(LOG_FILE), dir.join(MANIFEST_FILE)];
        inputs.extend((0..record.bots.len()).map(|seat| debug_path(dir, &record.id, seat)));
        for bot in Bot::from_arguments(&self.bot, Limits::default())? {
            inputs.extend(bot.files_in_use(&[]));
        }
        // The folders come first, because `new/../log` names no file until `new` exists.
        create_parent(file)?;
        output::check_not_an_input(file, &inputs)
    }

    fn is_asked_for(&self, record: &Record) -> bool {
        record.id.starts_with(self.id.as_deref().unwrap_or_default())
    }

    fn list(&self, out: &mut impl Write) -> Result<()> {
        let mut reader = LogReader::open(&self.path)?;
        while let Some(line) = reader.next_line()? {
            let record: Record = line.parse()?;
            if self.is_asked_for(&record) {
                let Record { id, game, bots, ranks, forfeits, .. } = &record;
                let faults = String::from_iter(forfeits.iter().map(|it| format!(" ({})", it.kind)));
                let (table, result) = (bots.join(" vs "), headline(bots, ranks));
                let line = format!("{id}  {game:10}  {table}: {result}{faults}");
                writeln!(out, "{}", printable(&line))?;
            }
        }
        out.flush()?;
        tracing::info!("{}", self.ask_for_one());
        Ok(())
    }

    fn replay(&self, record: &Record, out: &mut impl Write) -> Result<()> {
        let setup = record.setup()?;
        let last = record.bots.len() - 1;
        ensure!(self.seat.is_none_or(|seat| seat <= last), "this match has the seats 0 to {last}");
        if let Some(file) = &self.html {
            self.prepare_output(file, record)?;
            return site::write_match(record, self.seat.map_or(Viewer::All, Viewer::Seat), file);
        }
        if self.bot.is_none() && self.messages.is_none() {
            return self.show(record, &setup, out);
        }
        let failed = record.forfeits.first().map(|forfeit| forfeit.seat);
        let seat = self.seat.or(failed).context("say whose messages with --as SEAT")?;
        if let Some(file) = &self.messages {
            let lines = referee::messages(record, &setup, seat)?;
            self.prepare_output(file, record)?;
            fs::write(file, lines).with_context(|| format!("cannot write {}", file.display()))?;
        }
        let Some(bot) = &self.bot else { return Ok(()) };
        Ok(writeln!(out, "{}", self.rerun(bot, record, &setup, seat)?)?)
    }

    fn show(&self, record: &Record, setup: &Setup, out: &mut impl Write) -> Result<()> {
        let viewer = self.seat.map_or(Viewer::All, Viewer::Seat);
        let seats: Vec<_> =
            (0..record.bots.len()).map(|seat| seated(record, setup, seat)).collect();
        writeln!(out, "{}: {}\n", setup.kind().title(), seats.join(" vs "))?;
        let last = record.replay(setup, |ply, position| {
            write_position(setup, position, viewer, out)?;
            if let Some((text, seat)) = record.moves.get(ply).zip(position.to_move()) {
                let (text, remark) = (printable(text), self.remark(record, ply, seat));
                writeln!(out, "ply {ply}: {} plays {text}{remark}", seats[seat])?;
            }
            Ok(())
        })?;
        write_result(record, setup, &*last, out)?;
        out.flush()?;

        for seat in (0..seats.len()).filter(|&seat| self.debug && self.is_shown(seat)) {
            let text = read_debug(self.folder(), &record.id, seat).unwrap_or_default();
            write_debug(&record.bots[seat], &text, record.forfeit(seat));
        }
        Ok(())
    }

    /// Says whether to show a seat's `info` and debug output, which may give its cards away.
    fn is_shown(&self, seat: usize) -> bool {
        self.seat.is_none_or(|shown| shown == seat)
    }

    fn remark(&self, record: &Record, ply: usize, seat: usize) -> String {
        if ply < record.opening_plies {
            return " (random opening)".into();
        }
        if record.forfeit(seat).is_some_and(|forfeit| forfeit.ply <= Some(ply)) {
            return " (the referee plays for it)".into();
        }
        let time = record.times_us.get(ply).map(|&us| format!(" in {:.1} ms", us as f64 / 1000.0));
        let info = record.info.get(&ply).filter(|_| self.is_shown(seat));
        time.unwrap_or_default()
            + &info.map(|info| printable(&format!("  {info}"))).unwrap_or_default()
    }

    /// Feeds the messages of `seat` to `bot`, and says how its answers compare with the log.
    fn rerun(&self, bot: &String, record: &Record, setup: &Setup, seat: usize) -> Result<String> {
        let bots = Bot::from_arguments([bot], Limits::default())?;
        check_builtins(&bots)?;
        let player =
            Roster::of_arguments(&bots, self.sandbox, std::slice::from_ref(&self.path))?.remove(0);
        let PlayerKind::Program(program) = &player.kind else { bail!("--bot takes a program") };
        let settings = RefereeSettings {
            cores: 1,
            restart: true,
            trace: false,
            stop_now: &AtomicBool::new(false),
        };
        let rerun = Referee::run_on_this_thread(settings, async |referee| {
            referee.replay_seat(record, setup, seat, program).await
        });
        let (rerun, debug) = rerun??;

        let failure = if let SeatReplay::Fails(forfeit) = &rerun { Some(forfeit) } else { None };
        write_debug(&player.name, &debug, failure);
        let finding = match rerun {
            SeatReplay::Same { turns } => {
                let turns = count(turns, "turn", "turns");
                format!("plays the same as seat {seat} did, in all of its {turns}")
            }
            SeatReplay::Differs { ply, logged, answered } => {
                let logged = printable(logged.as_deref().unwrap_or("a forfeit"));
                let answered = answered.map_or("resigns".into(), |text| format!("plays {text}"));
                format!("first differs at ply {ply}: the log has {logged}, and it {answered}")
            }
            SeatReplay::Fails(forfeit) => format!("fails {}", describe(&forfeit)),
        };
        Ok(format!("{} {finding}", printable(&player.name)))
    }
}
