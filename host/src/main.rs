//! `classpulse-host`: argument parsing and wiring only.

mod arguments;
mod collect;
mod evaluate;
mod export;
mod progress;
mod train;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

// Training allocates large tensors at every step, which the system allocator maps and unmaps.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Trains, exports and evaluates classpulse models.
#[derive(Parser)]
#[command(name = "classpulse-host", version)]
#[expect(clippy::large_enum_variant, reason = "there is only one")]
enum Command {
    /// Train a model on labelled messages, and on what teachers say of unlabelled ones
    Train(train::Args),
    /// Turn a checkpoint into an int8 bundle, or add word lists to a bundle
    Export(export::Args),
    /// Measure a model on labelled messages
    Evaluate(evaluate::Args),
    Collect(collect::Args),
    /// Print a shell's completions
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Train(args) => train::run(args),
        Command::Export(args) => export::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Collect(args) => collect::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "classpulse-host", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Man => Ok(clap_mangen::Man::new(Command::command()).render(&mut io::stdout())?),
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) =>
        {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
