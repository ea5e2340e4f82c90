//! Bots' processes on Windows.

use std::{
    io,
    os::windows::process::CommandExt,
    process::{ChildStdin, ChildStdout, Command},
};

use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};

/// It keeps Ctrl-C from the bot, which would otherwise forfeit while the match is being closed.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// The program, and then the rest as it was typed: on Windows, each program splits its own arguments.
/// Returns `None` if the program's quote is not closed.
pub fn split(command: &str) -> Option<Vec<String>> {
    let command = command.trim();
    let (program, rest) = match command.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => command.split_once([' ', '\t']).unwrap_or((command, "")),
    };
    Some([program, rest.trim_start()].into_iter().take_while(|part| !part.is_empty()).map(String::from).collect())
}

/// Safe code cannot look into a pipe here, so a spare line is found only if it was read along with an answer.
pub fn has_unread(_: &ChildStdout) -> bool {
    false
}

/// A program in a job object, which it joins before it runs. The system ends the job even if this process is killed.
pub struct Process(Box<dyn ChildWrapper>);

impl Process {
    pub fn spawn(mut command: Command, arguments: &[String]) -> io::Result<Self> {
        for text in arguments {
            command.raw_arg(text);
        }
        let mut command = CommandWrap::from(command);
        command.wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP)).wrap(KillOnDrop).wrap(JobObject).spawn().map(Self)
    }

    pub fn take_pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.0.stdin().take().zip(self.0.stdout().take())
    }
}

/// Whatever the program has started goes with it. It may be gone already, so failures mean nothing.
impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

#[test]
fn backslashes_and_quotes_reach_the_program_as_typed() {
    assert_eq!(split(r"py -3 C:\bots\it's.py \").unwrap(), ["py", r"-3 C:\bots\it's.py \"]);
    assert_eq!(split(r#" "C:\My Bots\a.exe"  "1, 2" "#).unwrap(), [r"C:\My Bots\a.exe", r#""1, 2""#]);
    assert_eq!(split(r".\bot").unwrap(), [r".\bot"]);
    assert_eq!((split(" "), split(r#""C:\My Bots"#)), (Some(Vec::new()), None));
}
