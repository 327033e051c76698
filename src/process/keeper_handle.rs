//! The referee's side of a keeper process: it sends orders and reads reports.

use std::{
    future::poll_fn,
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::{net::UnixStream as StdStream, process::CommandExt},
    },
    process::{Command, Stdio},
};

use rustix::process::Pid;
use serde::de::DeserializeOwned;
use tokio::{io::Interest, net::UnixStream};

use super::{
    keeper, os,
    pipes::Pipes,
    wire::{self, Exit, Order, Outcome},
};

/// The referee's end of a keeper. Dropping it waits until the keeper has cleared up.
pub(super) struct KeeperHandle {
    pub process: std::process::Child,
    socket: UnixStream,
    received: Vec<u8>,
}

impl KeeperHandle {
    pub fn new() -> io::Result<Self> {
        let (socket, keepers_end) = StdStream::pair()?;
        socket.set_nonblocking(true)?;
        let socket = UnixStream::from_std(socket)?;
        // In a process group of its own, it is spared what the terminal sends to the referee.
        let process = Command::new(os::own_program()?)
            .arg0("bot-keeper")
            .arg(keeper::COMMAND)
            .stdin(OwnedFd::from(keepers_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { process, socket, received: Vec::new() })
    }

    pub async fn order(&mut self, order: &Order<'_>, streams: [OwnedFd; 3]) -> io::Result<Outcome> {
        let line = wire::encode(order)?;
        let mut sent = 0;
        while sent < line.len() {
            let borrowed = streams.each_ref().map(AsFd::as_fd);
            let passed = if sent == 0 { &borrowed[..] } else { &[] };
            let send = || wire::send(self.socket.as_fd(), &line[sent..], passed);
            sent += self.socket.async_io(Interest::WRITABLE, send).await?;
        }
        drop(streams);
        self.report().await
    }

    /// Waits for the bot's last output and for the news of its end.
    pub async fn exit(&mut self, pipes: &mut Pipes) -> io::Result<Exit> {
        poll_fn(|cx| pipes.poll_drain(cx)).await;
        self.report().await
    }

    async fn report<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        loop {
            if let Some(end) = self.received.iter().position(|&byte| byte == b'\n') {
                return Ok(serde_json::from_slice(self.received.drain(..=end).as_slice())?);
            }
            self.socket.readable().await?;
            let mut chunk = [0; 512];
            match self.socket.try_read(&mut chunk) {
                Ok(0) => return Err(io::Error::other("the bot's keeper process ended")),
                Ok(read) => self.received.extend(&chunk[..read]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Drop for KeeperHandle {
    fn drop(&mut self) {
        let _ = rustix::net::shutdown(&self.socket, rustix::net::Shutdown::Both);
        // A bot can stop its parent, and a stopped keeper would never finish.
        let _ = rustix::process::kill_process(
            Pid::from_child(&self.process),
            rustix::process::Signal::CONT,
        );
        let _ = self.process.wait();
    }
}
