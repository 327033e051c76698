//! `palestra replay` shows a logged match, or feeds it to a bot again.

use std::{
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Exit,
    match_choice::MatchChoice,
    outcome::{describe, headline, seated, write_debug, write_position, write_result},
    output,
    rerun::Rerun,
    rules_args::RulesArgs,
};
use crate::{
    analysis::Store,
    games::Viewer,
    record::{
        LOG_FILE, Limits, LogReader, MANIFEST_FILE, Record, create_parent, debug_path, read_debug,
    },
    referee::{self, SeatReplay},
    report::site,
    roster::Bot,
    rules::{KnownRules, Setup},
    text::{count, printable},
};

const EXAMPLES: &str = "\
Examples:
  palestra replay results/demo                       # lists the matches
  palestra replay results/demo --match 3fa2 --as 1
  palestra replay results/demo --match 3fa2 --html match.html
  palestra replay match.jsonl --as 0 --bot \"python3 bot.py\"
  palestra replay match.jsonl --as 0 --messages input.jsonl
  palestra replay results/class --match 3fa2 --rules \"rules:python3 rules.py\"";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    choice: MatchChoice,
    /// Show only what this seat could see; also the seat for --bot and --messages
    #[arg(long = "as", value_name = "SEAT")]
    seat: Option<usize>,
    /// Write the match to this file, as a page that opens in a browser
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bot", "messages", "debug"])]
    html: Option<PathBuf>,
    /// Feed the seat's messages to this bot, and stop where it departs from the log
    #[arg(long)]
    bot: Option<String>,
    /// Write the seat's messages to this file, as input for a bot in a debugger; with --bot, they
    /// include the answers to its `what_if`s
    #[arg(long, value_name = "FILE")]
    messages: Option<PathBuf>,
    /// Run the bot of --bot in the sandbox (Linux only)
    #[arg(long, requires = "bot")]
    sandbox: bool,
    /// Also show the bots' debug output, which a results folder keeps
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    rules: RulesArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let out = &mut BufWriter::new(output::stdout());
        match self.choice.choose()? {
            Some(record) => self.rules.with(|rules| self.replay(&record, rules, out))?,
            None if self.bot.is_some() || self.messages.is_some() || self.html.is_some() => {
                bail!(self.choice.ask_for_one())
            }
            None => self.list(out)?,
        }
        out.flush()?;
        Ok(Exit::Done)
    }

    /// Refuses an output file that the match, its rules or the bot of `--bot` is read from, and makes
    /// its folder.
    fn prepare_output(&self, file: &Path, record: &Record) -> Result<()> {
        let dir = self.choice.folder();
        let mut inputs =
            vec![self.choice.path.clone(), dir.join(LOG_FILE), dir.join(MANIFEST_FILE)];
        inputs.extend((0..record.bots.len()).map(|seat| debug_path(dir, &record.id, seat)));
        for bot in Bot::from_arguments(&self.bot, Limits::default())? {
            inputs.extend(bot.files_in_use(&[]));
        }
        inputs.extend(self.rules.files()?.iter().flat_map(|files| files.code.clone()));
        // The folders come first, because `new/../log` names no file until `new` exists.
        create_parent(file)?;
        output::check_not_an_input(file, &inputs)
    }

    fn list(&self, out: &mut impl Write) -> Result<()> {
        let mut reader = LogReader::open(&self.choice.path)?;
        while let Some(line) = reader.next_line()? {
            let record: Record = line.parse()?;
            if self.choice.is_asked_for(&record) {
                let Record { id, game, bots, forfeits, .. } = &record;
                let faults = String::from_iter(forfeits.iter().map(|it| format!(" ({})", it.kind)));
                let (table, result) = (bots.join(" vs "), headline(&record));
                let line = format!("{id}  {game:10}  {table}: {result}{faults}");
                writeln!(out, "{}", printable(&line))?;
            }
        }
        out.flush()?;
        tracing::info!("{}", self.choice.ask_for_one());
        Ok(())
    }

    fn replay(&self, record: &Record, rules: &KnownRules, out: &mut impl Write) -> Result<()> {
        let setup = rules.setup_of(record)?;
        let seats = record.bots.len();
        let is_seated = self.seat.is_none_or(|seat| seat < seats);
        ensure!(is_seated, "this match has the seats 0 to {}", seats.saturating_sub(1));
        let needs_rules = || format!("only the rules of {} can tell what a seat saw", record.game);
        ensure!(setup.is_some() || self.seat.is_none(), needs_rules());
        if let Some(file) = &self.html {
            self.prepare_output(file, record)?;
            let viewer = self.seat.map_or(Viewer::All, Viewer::Seat);
            let analyses = Store::read(self.choice.folder())?;
            return site::write_match(record, setup.as_ref(), viewer, &analyses, file);
        }
        if self.bot.is_none() && self.messages.is_none() {
            return self.show(record, setup.as_ref(), out);
        }
        let failed = record.forfeits.first().map(|forfeit| forfeit.seat).filter(|&it| it < seats);
        let seat = self.seat.or(failed).context("say whose messages with --as SEAT")?;
        self.feed(record, &setup.with_context(needs_rules)?, seat, out)
    }

    /// Sends the messages of `seat` to the bot of `--bot`, to the file of `--messages`, or to both.
    fn feed(
        &self,
        record: &Record,
        setup: &Setup,
        seat: usize,
        out: &mut impl Write,
    ) -> Result<()> {
        let mut sent = self.messages.as_ref().map(|_| Vec::new());
        if let Some(file) = &self.messages {
            self.prepare_output(file, record)?;
        }
        if let Some(bot) = &self.bot {
            writeln!(out, "{}", self.rerun(bot, record, setup, seat, &mut sent)?)?;
        }
        let Some(file) = &self.messages else { return Ok(()) };
        let is_answer = |line: &[u8]| line.starts_with(br#"{"type":"what_if""#);
        let lines = match sent.filter(|sent| sent.split(|&byte| byte == b'\n').any(is_answer)) {
            Some(with_answers) => with_answers,
            None => {
                if let Some(&asked @ 1..) = record.what_ifs.get(seat) {
                    tracing::warn!(
                        "seat {seat} asked {}, and a log does not keep those, so this file lacks \
                         their answers; add --bot with the bot's command to record them",
                        count(asked, "`what_if`", "`what_if`s")
                    );
                }
                referee::messages(record, setup, seat)?
            }
        };
        fs::write(file, lines).with_context(|| format!("cannot write {}", file.display()))
    }

    /// Without the `setup`, this shows only the moves and the result.
    fn show(&self, record: &Record, setup: Option<&Setup>, out: &mut impl Write) -> Result<()> {
        let facts = setup.map(Setup::facts);
        let roles = facts.map_or(&[][..], |facts| &facts.roles);
        let seats = Vec::from_iter((0..record.bots.len()).map(|seat| seated(record, roles, seat)));
        let title = printable(facts.map_or(&record.game, |facts| &facts.title));
        writeln!(out, "{title}: {}\n", seats.join(" vs "))?;
        let mut ending = None;
        if let Some(setup) = setup {
            let mut mover = None;
            let last = record.replay(setup, &mut |ply, position| {
                // Only the position after a move tells whether the move was secret.
                if let Some(seat) = std::mem::replace(&mut mover, position.to_move()) {
                    let (text, remark) =
                        (&record.moves[ply - 1], self.remark(record, ply - 1, seat));
                    let text = match position.follows_secret_move() {
                        false => printable(text),
                        true if self.is_shown(seat) => printable(text) + " in secret",
                        true => "a secret move".into(),
                    };
                    writeln!(out, "ply {}: {} plays {text}{remark}", ply - 1, seats[seat])?;
                }
                write_position(position, self.seat.map_or(Viewer::All, Viewer::Seat), out)
            })?;
            ending = last.ending();
        } else {
            for (ply, text) in record.moves.iter().enumerate() {
                writeln!(out, "ply {ply}: {}", printable(text))?;
            }
        }
        write_result(record, roles, ending, out)?;
        out.flush()?;

        for seat in (0..seats.len()).filter(|&seat| self.debug && self.is_shown(seat)) {
            let text = read_debug(self.choice.folder(), &record.id, seat).unwrap_or_default();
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
            return " (opening)".into();
        }
        if record.has_left(seat, ply) {
            return " (the referee plays for it)".into();
        }
        let time = record.times_us.get(ply).map(|&us| format!(" in {:.1} ms", us as f64 / 1000.0));
        let info = record.info.get(&ply).filter(|_| self.is_shown(seat));
        time.unwrap_or_default()
            + &info.map(|info| printable(&format!("  {info}"))).unwrap_or_default()
    }

    /// Feeds the messages of `seat` to `bot`, and says how its answers compare with the log.
    fn rerun(
        &self,
        bot: &String,
        record: &Record,
        setup: &Setup,
        seat: usize,
        sent: &mut Option<Vec<u8>>,
    ) -> Result<String> {
        let bot = Rerun::prepare(bot, setup, &self.rules, self.sandbox, &self.choice.path)?;
        let rerun = bot.feed(record, setup, seat, sent, None)?;
        let finding = match rerun {
            SeatReplay::Same { turns } => {
                let turns = count(turns, "turn", "turns");
                format!("plays the same as seat {seat} did, in all of its {turns}")
            }
            SeatReplay::Differs { ply, logged, answered } => {
                let logged = printable(logged.as_deref().unwrap_or("a forfeit"));
                let answered =
                    answered.map_or("resigns".into(), |text| format!("plays {}", printable(&text)));
                format!("first differs at ply {ply}: the log has {logged}, and it {answered}")
            }
            SeatReplay::Fails(forfeit) => format!("fails {}", describe(&forfeit)),
        };
        Ok(format!("{} {finding}", printable(&bot.name)))
    }
}
