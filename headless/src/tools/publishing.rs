//! Where the tickets and codes of `serve` go.

use std::path::{PathBuf, absolute};

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_net::quic::{Code, Ticket};

use super::{
    out_file::{check_ticket_file, write_secret},
    output::note,
};

#[derive(Args)]
pub struct Publishing {
    /// Write each match's ticket here, one a line [default: to stderr]
    #[arg(long, value_name = "FILE")]
    ticket_file: Option<PathBuf>,
    /// Write the spectators' tickets here likewise [default: the ticket file's name with .spectators added, or to stderr]
    #[arg(long, value_name = "FILE")]
    spectator_file: Option<PathBuf>,
    /// Write the codes that the hub gives here likewise [default: to stderr]
    #[arg(long, value_name = "FILE")]
    pub code_file: Option<PathBuf>,
}

/// The ways into one match.
pub struct Entrances {
    pub ticket: Ticket,
    pub spectator_ticket: Ticket,
    pub code: Option<Code>,
}

impl Publishing {
    pub fn check(&self) -> Result<()> {
        let files = [self.ticket_file.clone(), self.spectator_file(), self.code_file.clone()];
        let [tickets, spectators, codes] = files.clone().map(|file| absolute(file?).ok());
        ensure!(tickets.is_none() || tickets != spectators, "--ticket-file and --spectator-file must differ");
        ensure!(
            codes.is_none() || codes != tickets && codes != spectators,
            "--code-file must differ from the files of tickets"
        );
        files.iter().flatten().try_for_each(|path| check_ticket_file(path))
    }

    /// A ticket file that is a pipe or a device has no place for another beside it.
    fn spectator_file(&self) -> Option<PathBuf> {
        let plain = self.ticket_file.as_ref().filter(|file| file.symlink_metadata().ok().is_none_or(|it| it.is_file()));
        self.spectator_file.clone().or(plain.map(|file| file.with_added_extension("spectators")))
    }

    /// Without a file, each ticket goes to stderr after a prefix: the first for players, and the second for spectators.
    pub fn publish(&self, matches: &[Entrances], prefixes: [&str; 2]) -> Result<()> {
        let lines = |line: fn(&Entrances) -> Option<String>| {
            String::from_iter(matches.iter().filter_map(line).map(|it| it + "\n"))
        };
        let (for_players, for_spectators) =
            (lines(|it| Some(it.ticket.to_string())), lines(|it| Some(it.spectator_ticket.to_string())));
        // Whoever waits for the players' file then finds the spectators' too, and whoever waits for the codes finds both.
        let spectator_file = self.spectator_file();
        spectator_file.iter().try_for_each(|path| write_secret(path, &for_spectators))?;
        match &self.ticket_file {
            Some(path) => write_secret(path, &for_players)?,
            None => {
                print_lines(prefixes[0], &for_players);
                note("other users of this machine can see a ticket on a command line, and --ticket-file avoids that");
            }
        }
        match spectator_file {
            Some(path) => {
                note(format_args!("the spectators' ticket, which shows the whole map, is in {}", path.display()))
            }
            None => print_lines(prefixes[1], &for_spectators),
        }
        let codes = lines(|it| it.code.map(|code| code.to_string()));
        match &self.code_file {
            Some(path) => write_secret(path, &codes)?,
            None => print_lines("code: ", &codes),
        }
        Ok(())
    }
}

fn print_lines(prefix: &str, lines: &str) {
    for line in lines.lines() {
        note(format_args!("{prefix}{line}"));
    }
}
