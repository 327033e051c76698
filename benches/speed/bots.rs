//! The benchmark's bots are this same program, started with another argument.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    os::fd::AsFd,
    time::Duration,
};

use memchr::{memchr, memmem::Finder};
use rustix::time::{ClockId, clock_gettime};

pub const FIRST_MOVE: &str = "--first-move";
pub const THINKER: &str = "--thinker";
pub const ECHO: &str = "--echo";

/// Uses a millisecond of processor time, however long that takes.
pub fn think() {
    let used = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let end = used() + Duration::from_millis(1);
    while used() < end {}
}

/// Answers with the first legal move, as soon as `think` has returned.
pub fn first_move(think: fn()) -> io::Result<()> {
    const LEGAL: &[u8] = br#""legal":[""#;
    let legal = Finder::new(LEGAL);
    serve(|line, reply| {
        if line.starts_with(br#"{"type":"start""#) {
            reply.extend(b"{\"ready\":true}\n");
        } else if let Some(at) = legal.find(line) {
            think();
            let moves = &line[at + LEGAL.len()..];
            reply.extend(br#"{"move":""#);
            reply.extend(&moves[..memchr(b'"', moves).unwrap_or(0)]);
            reply.extend(b"\"}\n");
        }
    })
}

/// Answers each line with 20 bytes.
pub fn echo() -> io::Result<()> {
    serve(|_, reply| reply.extend(b"0123456789abcdefghi\n"))
}

fn serve(answer: impl Fn(&[u8], &mut Vec<u8>)) -> io::Result<()> {
    let mut input =
        BufReader::with_capacity(1 << 16, File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (mut line, mut reply) = (Vec::new(), Vec::new());
    while input.read_until(b'\n', &mut line)? > 0 {
        answer(&line, &mut reply);
        output.write_all(&reply)?;
        line.clear();
        reply.clear();
    }
    Ok(())
}
