//! `exec:COMMAND`: a bot in another process, which speaks JSON Lines on its stdin and stdout.

use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use phalanx_bots::{Bot, Briefing, Entrant, Guarded, Orders, View, protocol::Conversation};
use phalanx_engine::Outcome;

/// The command is split into words as a shell would, but no shell runs it.
pub fn entrant(name: &str, command: &str) -> Result<Entrant> {
    let words = shlex::split(command).with_context(|| format!("the bot {name:?} has an unclosed quote"))?;
    let (program, arguments) =
        words.split_first().context("`exec:` needs a command, such as \"exec:python3 bot.py\"")?;
    let path = which::which(program).ok().with_context(|| {
        format!("the bot {name:?} cannot start: {program:?} is no program on the PATH, nor an executable file")
    })?;
    let arguments = arguments.to_vec();
    Ok(Entrant::trusted(name, move |briefing| Program::start(Command::new(&path).args(&arguments), briefing)))
}

#[cfg(unix)]
fn has_unread(pipe: &ChildStdout) -> bool {
    rustix::io::ioctl_fionread(pipe).is_ok_and(|bytes| bytes > 0)
}

/// Only Unix can look into a pipe. Elsewhere a spare line is found if it was read along with an answer.
#[cfg(not(unix))]
fn has_unread(_: &ChildStdout) -> bool {
    false
}

enum Program {
    Running { child: Child, conversation: Guarded },
    Failed(String),
}

impl Program {
    fn start(command: &mut Command, briefing: &Briefing) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
            Ok(mut child) => {
                let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
                Self::Running {
                    child,
                    conversation: Guarded::new(briefing.time_limit, || Conversation::new(input, output, has_unread)),
                }
            }
            Err(error) => Self::Failed(format!("it could not start: {error}")),
        }
    }
}

impl Bot for Program {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        match self {
            Self::Running { conversation, .. } => conversation.act(view, orders),
            Self::Failed(reason) => orders.forfeit(reason.clone()),
        }
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        if let Self::Running { conversation, .. } = self {
            conversation.finish(outcome);
        }
    }
}

/// Whatever the program has started goes with it. It may be gone already, so failures mean nothing.
impl Drop for Program {
    fn drop(&mut self) {
        if let Self::Running { child, .. } = self {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(child),
                rustix::process::Signal::KILL,
            );
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
