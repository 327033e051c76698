//! Stores a finished match: it logs the line, saves the bots' debug output, and warns of forfeits.

use std::{collections::HashSet, sync::Mutex};

use anyhow::Result;

use super::folder::ResultsFolder;
use crate::{
    record::{Forfeit, ForfeitKind, LogWriter, Sharing, debug_path, write_debug},
    referee::PlayedMatch,
    threads::lock,
};

/// One run keeps this much of a bot's debug output, so that a chatty bot cannot fill the disk. Matches
/// that it forfeits may take as much again.
const DEBUG_BYTES: u64 = 64 << 20;

/// Even the smallest file takes this much of a disk.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct MatchWriter<'a> {
    folder: &'a ResultsFolder,
    log: LogWriter,
    /// There is one for each bot.
    outputs: Mutex<Vec<BotOutput>>,
}

#[derive(Clone, Default)]
struct BotOutput {
    debug_bytes: u64,
    /// These warnings about the bot have been given. Each is given once.
    notices: HashSet<Notice>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Notice {
    Forfeit(ForfeitKind),
    DroppedInfo,
    DroppedDebug,
}

impl<'a> MatchWriter<'a> {
    pub fn new(folder: &'a ResultsFolder, bots: usize) -> Result<Self> {
        let outputs = Mutex::new(vec![BotOutput::default(); bots]);
        Ok(Self { folder, log: LogWriter::open(&folder.log(), Sharing::Exclusive)?, outputs })
    }

    /// `seating` has the bot of each seat.
    pub fn write(&self, played: &PlayedMatch, seating: &[usize]) -> Result<()> {
        self.log.append(&played.record)?;
        seating.iter().enumerate().try_for_each(|(seat, &bot)| self.write_seat(played, seat, bot))
    }

    pub fn flush(&self) -> Result<()> {
        self.log.flush()
    }

    pub fn sync(&self) -> Result<()> {
        self.log.sync()?;
        self.folder.check_still_locked()
    }

    fn write_seat(&self, played: &PlayedMatch, seat: usize, bot: usize) -> Result<()> {
        let (record, report, dir) = (&played.record, &played.seats[seat], self.folder.path());
        let name = &record.bots[seat];
        let forfeit = record.forfeit(seat).filter(|forfeit| forfeit.kind != ForfeitKind::Resign);
        let mut outputs = lock(&self.outputs);
        let BotOutput { debug_bytes, notices } = &mut outputs[bot];

        let has_room = *debug_bytes < DEBUG_BYTES * if forfeit.is_some() { 2 } else { 1 };
        let keeps_debug = has_room && !report.debug.is_empty();
        if keeps_debug {
            *debug_bytes += (report.debug.len() as u64).next_multiple_of(BLOCK_BYTES);
        } else if !report.debug.is_empty() && notices.insert(Notice::DroppedDebug) {
            tracing::warn!(
                "{name} has 64 MiB of debug output; from here on, only that of its forfeits is kept"
            );
        }
        if report.dropped_info && notices.insert(Notice::DroppedInfo) {
            tracing::warn!("{name} sent an `info` of over 1 KiB; those are dropped");
        }
        if let Some(forfeit @ Forfeit { kind, .. }) = forfeit
            && notices.insert(Notice::Forfeit(kind.clone()))
        {
            let (game, cause, file) =
                (&record.game, forfeit.cause(), debug_path(dir, &record.id, seat));
            let output = format!("\n  its output is in {}", file.display());
            let output = if keeps_debug { &output } else { "" };
            tracing::warn!("{name} forfeits a match of {game} ({kind}): {cause}{output}");
        }
        drop(outputs);
        if keeps_debug { write_debug(dir, &record.id, seat, &report.debug) } else { Ok(()) }
    }
}
