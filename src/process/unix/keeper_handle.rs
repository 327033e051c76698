//! Starts a keeper process, sends it requests and reads its replies.

use std::{
    io,
    os::{
        fd::{AsFd, OwnedFd},
        unix::{
            net::UnixStream as StdStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    process::{Command, ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;
use tokio::{io::Interest, net::UnixStream};

use super::{
    keeper,
    keeper_messages::{self, ExitReport, StartReply, StartRequest},
    os,
};
use crate::process::child::Exit;

/// The referee's end of a keeper. Dropping it waits until the keeper has cleaned up.
pub(in crate::process) struct KeeperHandle {
    pub process: std::process::Child,
    socket: UnixStream,
    received: Vec<u8>,
}

impl KeeperHandle {
    pub fn new() -> io::Result<Self> {
        let (socket, keepers_end) = StdStream::pair()?;
        socket.set_nonblocking(true)?;
        let socket = UnixStream::from_std(socket)?;
        // In a process group of its own, the keeper does not get the terminal's Ctrl-C or Ctrl-Z.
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

    /// Asks the keeper to start a program, with `streams` as its stdin, stdout and stderr.
    pub(super) async fn start(
        &mut self,
        request: &StartRequest,
        streams: [OwnedFd; 3],
    ) -> io::Result<StartReply> {
        let line = keeper_messages::encode(request)?;
        let mut sent = 0;
        while sent < line.len() {
            let borrowed = streams.each_ref().map(AsFd::as_fd);
            let passed = if sent == 0 { &borrowed[..] } else { &[] };
            let send = || keeper_messages::send(self.socket.as_fd(), &line[sent..], passed);
            sent += self.socket.async_io(Interest::WRITABLE, send).await?;
        }
        drop(streams);
        self.receive().await
    }

    /// Waits for the keeper's report of the bot's end.
    pub async fn exit(&mut self) -> io::Result<Exit> {
        let ExitReport { status, overfilled, cpu } = self.receive().await?;
        Ok(Exit { status: ExitStatus::from_raw(status), overfilled, cpu })
    }

    async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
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
        let _ = kill_process(Pid::from_child(&self.process), Signal::CONT);
        let _ = self.process.wait();
    }
}
