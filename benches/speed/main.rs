//! Measures Palestra's speed, as ratios to yardsticks that are measured in the same run.
//!
//! `cargo bench --bench speed -- [GROUP]…`, where [`rows::ALL`] has the groups.

#[cfg(target_os = "linux")]
mod bots;
#[cfg(target_os = "linux")]
mod league;
#[cfg(target_os = "linux")]
mod live;
#[cfg(target_os = "linux")]
mod protocols;
#[cfg(target_os = "linux")]
mod rows;
#[cfg(target_os = "linux")]
mod yardsticks;

#[cfg(target_os = "linux")]
fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match arguments.first().map(String::as_str) {
        Some(bots::FIRST_MOVE) => return Ok(bots::first_move(|| {})?),
        Some(bots::THINKER) => return Ok(bots::first_move(bots::think)?),
        Some(bots::ECHO) => return Ok(bots::echo()?),
        _ => {}
    }
    let groups = rows::ALL.map(|(name, _)| name);
    if let Some(word) = arguments.iter().find(|word| !groups.contains(&word.as_str())) {
        anyhow::bail!("`{word}` is not one of the groups: {}", groups.join(", "));
    }
    println!("| work | measured | yardstick | ratio | goal |\n|---|---|---|---|---|");
    for (name, measure) in rows::ALL {
        if arguments.is_empty() || arguments.iter().any(|word| word == name) {
            measure()?;
        }
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("the benchmark pins processes to cores, which needs Linux");
}
