//! Bots' processes on systems other than Windows.

use std::{
    io,
    process::{Child, ChildStdin, ChildStdout, Command},
};

/// The command is split into words as a shell would, but no shell runs it. Returns `None` if a quote is not closed.
pub fn split(command: &str) -> Option<Vec<String>> {
    shlex::split(command)
}

pub fn has_unread(pipe: &ChildStdout) -> bool {
    rustix::io::ioctl_fionread(pipe).is_ok_and(|bytes| bytes > 0)
}

/// A program in a process group of its own, which Ctrl-C does not reach.
pub struct Process(Child);

impl Process {
    pub fn spawn(mut command: Command, arguments: &[String]) -> io::Result<Self> {
        std::os::unix::process::CommandExt::process_group(&mut command, 0).args(arguments).spawn().map(Self)
    }

    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.0.stdin.take().zip(self.0.stdout.take())
    }
}

/// Whatever the program has started goes with it. It may be gone already, so failures mean nothing.
impl Drop for Process {
    fn drop(&mut self) {
        let group = rustix::process::Pid::from_child(&self.0);
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
