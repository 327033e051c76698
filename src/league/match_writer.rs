//! Puts a finished match on record: its line, its debug output, and a word on what went wrong.

use std::{collections::HashSet, sync::Mutex};

use anyhow::Result;

use super::folder::ResultsFolder;
use crate::{
    record::{ForfeitKind, LogWriter, Record, Sharing, debug_path, write_debug},
    referee::{PlayedMatch, SeatReport},
    threads::lock,
};

/// What one run keeps of a bot's debug output, so that a chatty bot cannot fill the disk. Matches
/// that it forfeits may take as much again.
const DEBUG_BYTES: u64 = 64 << 20;

/// What the smallest file takes of a disk.
const BLOCK_BYTES: u64 = 4096;

pub(super) struct MatchWriter<'a> {
    folder: &'a ResultsFolder,
    log: LogWriter,
    /// By bot.
    accounts: Mutex<Vec<Account>>,
}

#[derive(Clone, Default)]
struct Account {
    debug_bytes: u64,
    /// What has been said of the bot. Each thing is said once.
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
        let accounts = Mutex::new(vec![Account::default(); bots]);
        Ok(Self { folder, log: LogWriter::open(&folder.log(), Sharing::Exclusive)?, accounts })
    }

    /// `seating` has the bot of each seat.
    pub fn file(&self, played: &PlayedMatch, seating: &[usize]) -> Result<()> {
        let record = &played.record;
        self.log.append(record)?;
        for (seat, (report, &bot)) in played.seats.iter().zip(seating).enumerate() {
            if !report.debug.is_empty() || report.dropped_info || record.forfeit(seat).is_some() {
                self.file_seat(record, seat, report, bot)?;
            }
        }
        Ok(())
    }

    pub fn sync(&self) -> Result<()> {
        self.log.sync()?;
        self.folder.check_still_locked()
    }

    fn file_seat(
        &self,
        record: &Record,
        seat: usize,
        report: &SeatReport,
        bot: usize,
    ) -> Result<()> {
        let name = &record.bots[seat];
        let forfeit = record.forfeit(seat).filter(|forfeit| forfeit.kind != ForfeitKind::Resign);
        let mut accounts = lock(&self.accounts);
        let Account { debug_bytes, notices } = &mut accounts[bot];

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
        drop(accounts);
        if keeps_debug {
            write_debug(self.folder.path(), record, seat, &report.debug)
        } else {
            Ok(())
        }
    }
}
