//! `completions` and `man`: both are generated from the flags' definitions.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;

use super::Verb;

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

/// Print the manual page, in roff
#[derive(clap::Args)]
pub struct ManArgs {
    /// Print this verb's page instead
    verb: Option<String>,
}

pub fn completions(args: CompletionsArgs) -> Result<()> {
    // The generator panics if a write fails, so it is given memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Verb::command(), "classpulse", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

pub fn man(args: ManArgs) -> Result<()> {
    let mut command = Verb::command().disable_help_subcommand(true);
    command.build();
    if let Some(verb) = args.verb {
        command = command.find_subcommand(&verb).cloned().unwrap_or_else(|| {
            command.error(ErrorKind::InvalidValue, format!("there is no verb '{verb}'")).exit()
        });
    }
    Ok(clap_mangen::Man::new(command).render(&mut io::stdout())?)
}
