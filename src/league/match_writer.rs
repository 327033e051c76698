//! Stores a finished match: it logs the line, saves the bots' debug output, and warns of forfeits.

use std::{collections::HashSet, sync::Mutex};

use anyhow::Result;

use super::folder::ResultsFolder;
use crate::{
    record::{ForfeitKind, LogWriter, Record, Sharing, debug_path, write_debug},
    referee::{PlayedMatch, SeatReport},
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
        let record = &played.record;
        self.log.append(record)?;
        for (seat, (report, &bot)) in played.seats.iter().zip(seating).enumerate() {
            if !report.debug.is_empty() || report.dropped_info || record.forfeit(seat).is_some() {
                self.write_seat(record, seat, report, bot)?;
            }
        }
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        self.log.sync()?;
        self.folder.check_still_locked()
    }

    fn write_seat(
        &self,
        record: &Record,
        seat: usize,
        report: &SeatReport,
        bot: usize,
    ) -> Result<()> {
        let name = &record.bots[seat];
        let forfeit = record.forfeit(seat).filter(|forfeit| forfeit.kind != ForfeitKind::Resign);
        let mut outputs = lock(&self.outputs);
        let BotOutput { debug_bytes, notices } = &mut outputs[bot];

        let has_room = *debug_bytes < DEBUG_BYTES * if forfeit.is_some() { 2 } else { 1 };
        let keeps_debug = has_room && !report.debug.is_empty();
        if keeps_debug {
            *debug_bytes += (report.debug.len() as u64).next_multiple_of(BLOCK_BYTES);
        } else if !has_room && notices.insert(Notice::DroppedDebug) {
            tracing::warn!(
                "{name} has 64 MiB of debug output; from here on, only that of its forfeits is kept"
            );
        }
        if report.dropped_info && notices.insert(Notice::DroppedInfo) {
            tracing::warn!("{name} sent an `info` of over 1 KiB; those are dropped");
        }
        if let Some(forfeit) =
            forfeit.filter(|forfeit| notices.insert(Notice::Forfeit(forfeit.kind.clone())))
        {
            let output = format!(
                "\n  its output is in {}",
                debug_path(self.folder.path(), &record.id, seat).display()
            );
            let output = if keeps_debug { &output } else { "" };
            tracing::warn!(
                "{name} forfeits a match of {} ({}): {}{output}",
                record.game,
                forfeit.kind,
                forfeit.cause()
            );
        }
        drop(outputs);
        if keeps_debug {
            write_debug(self.folder.path(), record, seat, &report.debug)
        } else {
            Ok(())
        }
    }
}
