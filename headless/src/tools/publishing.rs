//! Where the tickets, codes and links of `serve` go.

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
    /// The URL of the site that `web/build` made. Each match then has a link to it: through --web, or else through the site's hub
    #[arg(long, value_name = "URL", value_parser = parse_site)]
    pub site: Option<String>,
    /// Write those links here, one a line [default: the ticket file's name with .links added, or to stderr]
    #[arg(long, value_name = "FILE", requires = "site")]
    link_file: Option<PathBuf>,
}

fn parse_site(text: &str) -> Result<String> {
    let url = text.trim();
    let is_plain = !url.contains(|symbol: char| symbol.is_whitespace() || symbol.is_control() || "#?".contains(symbol));
    let has_scheme =
        url.split_once("://").is_some_and(|(scheme, _)| ["http", "https"].contains(&&*scheme.to_lowercase()));
    ensure!(is_plain && has_scheme, "it must be the URL of a folder, such as https://example.org/game/");
    let folder = if url.ends_with(".html") { url.rsplit_once('/').map_or(url, |(folder, _)| folder) } else { url };
    Ok(folder.trim_end_matches('/').into())
}

/// The ways into one match.
pub struct Entrances {
    pub ticket: Ticket,
    pub spectator_ticket: Ticket,
    pub code: Option<Code>,
}

impl Publishing {
    pub fn check(&self) -> Result<()> {
        let files = [self.ticket_file.clone(), self.spectator_file(), self.code_file.clone(), self.link_file()];
        let [tickets, spectators, codes, links] = files.clone().map(|file| absolute(file?).ok());
        ensure!(tickets.is_none() || tickets != spectators, "--ticket-file and --spectator-file must differ");
        ensure!(
            codes.is_none() || codes != tickets && codes != spectators,
            "--code-file must differ from the files of tickets"
        );
        ensure!(
            links.is_none() || ![tickets, spectators, codes].contains(&links),
            "--link-file must differ from the files of tickets and codes"
        );
        files.iter().flatten().try_for_each(|path| check_ticket_file(path))
    }

    /// A ticket file that is a pipe or a device has no place for another beside it.
    fn beside_tickets(&self, extension: &str) -> Option<PathBuf> {
        let plain = self.ticket_file.as_ref().filter(|file| file.symlink_metadata().ok().is_none_or(|it| it.is_file()));
        plain.map(|file| file.with_added_extension(extension))
    }

    fn spectator_file(&self) -> Option<PathBuf> {
        self.spectator_file.clone().or(self.beside_tickets("spectators"))
    }

    fn link_file(&self) -> Option<PathBuf> {
        self.link_file.clone().or(self.beside_tickets("links")).filter(|_| self.site.is_some())
    }

    /// The secret is in the fragment, which a browser sends to no web server.
    fn publish_links(&self, matches: &[Entrances], gateway: Option<&str>) -> Result<()> {
        let Some(site) = &self.site else { return Ok(()) };
        let link = |it: &Entrances| match gateway {
            Some(gateway) => Some(format!("{site}/play.html#join={}&at={gateway}\n", it.ticket)),
            None => it.code.map(|code| format!("{site}/play.html#join={code}\n")),
        };
        let links = String::from_iter(matches.iter().filter_map(link));
        match self.link_file() {
            Some(path) => {
                write_secret(&path, &links)?;
                note(format_args!("the link for browsers is in {}", path.display()));
            }
            None => print_lines("link: ", &links),
        }
        Ok(())
    }

    /// Without a file, each ticket goes to stderr after a prefix: the first for players, and the second for spectators.
    pub fn publish(&self, matches: &[Entrances], prefixes: [&str; 2], gateway: Option<&str>) -> Result<()> {
        self.publish_links(matches, gateway)?;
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
