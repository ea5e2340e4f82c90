//! `exec:COMMAND`: a bot in another process, which speaks JSON Lines on its stdin and stdout.

#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "posix.rs")]
mod system;

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use phalanx_bots::{Bot, Briefing, Entrant, Guarded, Orders, View, protocol::Conversation};
use phalanx_engine::Outcome;
use system::{Process, has_unread};

pub fn entrant(name: &str, command: &str) -> Result<Entrant> {
    let words = system::split(command).with_context(|| format!("the bot {name:?} has an unclosed quote"))?;
    let (program, arguments) =
        words.split_first().context("`exec:` needs a command, such as \"exec:python3 bot.py\"")?;
    let path = which::which(program).ok().with_context(|| {
        format!("the bot {name:?} cannot start: {program:?} is no program on the PATH, nor an executable file")
    })?;
    let arguments = arguments.to_vec();
    Ok(Entrant::trusted(name, move |briefing| Program::start(Command::new(&path), &arguments, briefing)))
}

enum Program {
    /// The process ends first, which frees a conversation that is waiting for it.
    Running {
        _process: Process,
        conversation: Guarded,
    },
    Failed(String),
}

impl Program {
    fn start(mut command: Command, arguments: &[String], briefing: &Briefing) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        match Process::spawn(command, arguments) {
            Ok(mut process) => {
                let (input, output) = process.take_pipes().expect("both are piped");
                Self::Running {
                    _process: process,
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
