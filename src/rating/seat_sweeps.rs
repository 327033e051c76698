//! Finds the limits that are missing because a gap between bots can grow with a seat's advantage.
//!
//! Say that a bot never loses from the first seat, and wins half its matches from the second. No
//! bot and no seat has swept the other. Yet the results fit better and better as the bot's lead
//! and the first seat's advantage grow together, so neither has an upper limit.
//!
//! In general, let some seats gain 1 and each bot i gain dᵢ. The results fit no worse as long as
//! no bot falls behind in a meeting where it took points. So if i took points from j, then dⱼ − dᵢ
//! is at most what i's seat gained over j's. Such rules can all hold unless a cycle of them has a
//! negative sum, and then the shortest path from i to j is the most that j can gain on i.

use super::{chains::Chains, model::Model};

/// This length stands for no path. It is far longer than any real one, and two of it fit in `i16`.
const NO_PATH: i16 = 16_000;

/// Unlinks each bot or seat in `limits` from those that can gain on it while some seats gain.
///
/// The seats that gain are the best few or the worst few. With two seats, that is every case.
pub(super) fn drop_limits(limits: &mut Chains, model: &Model, matches: &[u32]) {
    let bots = model.results.bot_count;
    let advantages = &model.parameters[bots..];
    let mut order = Vec::from_iter(0..advantages.len());
    order.sort_by(|&a, &b| advantages[a].total_cmp(&advantages[b]));
    for (worst, best) in (1..order.len()).map(|cut| order.split_at(cut)) {
        for (gaining, others) in [(best, worst), (worst, best)] {
            let gains = Vec::from_iter((0..order.len()).map(|s| i16::from(gaining.contains(&s))));
            let Some(paths) = shortest_paths(model, matches, &gains) else { continue };
            for (i, row) in paths.iter().enumerate() {
                (0..bots).filter(|&j| row[j] > 0).for_each(|j| limits.unlink(i, j));
            }
            for seat in others {
                gaining.iter().for_each(|gainer| limits.unlink(bots + seat, bots + gainer));
            }
        }
    }
}

/// Returns the most that each bot (the column) can gain on each other bot (the row), while the
/// seats make these `gains`. Returns `None` if the results rule those gains out.
///
/// This is the Floyd–Warshall algorithm. Most tables show a negative cycle almost at once.
fn shortest_paths(model: &Model, matches: &[u32], gains: &[i16]) -> Option<Vec<Vec<i16>>> {
    let bots = model.results.bot_count;
    let mut paths = vec![vec![NO_PATH; bots]; bots];
    (0..bots).for_each(|bot| paths[bot][bot] = 0);
    for &index in matches {
        let mut is_ruled_out = false;
        model.results.for_each_meeting(index, &mut |meeting| {
            let ([i, j], [a, b]) = (meeting.bots, meeting.seats);
            if meeting.score > 0.0 {
                paths[i][j] = paths[i][j].min(gains[a] - gains[b]);
            }
            if meeting.score < 1.0 {
                paths[j][i] = paths[j][i].min(gains[b] - gains[a]);
            }
            is_ruled_out |= paths[i][j] + paths[j][i] < 0;
        });
        if is_ruled_out {
            return None;
        }
    }
    for via in 0..bots {
        let onward = paths[via].clone();
        for (from, row) in paths.iter_mut().enumerate() {
            // A missing path shrinks when negative steps are added to it, but never by half.
            let first = row[via];
            if first < NO_PATH / 2 {
                row.iter_mut()
                    .zip(&onward)
                    .for_each(|(path, rest)| *path = (first + rest).min(*path));
            }
            if row[from] < 0 {
                return None;
            }
        }
    }
    Some(paths)
}
