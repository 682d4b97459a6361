//! `score`: streams messages through a model.
//!
//! The `feeder` packs what is read into batches; the `pipeline` has each scored and laid out, on
//! this thread or on several, and writes them in order.

mod batch;
mod feeder;
mod keeper;
mod kept;
mod layout;
mod pipeline;
mod tally;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use classpulse::install::chosen_model;
use classpulse_formats::output::AtomicFile;
use classpulse_formats::{ReadOptions, Source, Summary};

use feeder::Feeder;
use keeper::Keeper;
use kept::KeptColumns;
use layout::{Format, Layout};
use pipeline::Output;

/// One thread reads for all, and cannot feed more than these.
const MOST_DEFAULT_THREADS: usize = 8;

/// Give each message a label, signals and emotions
///
/// Reads plain lines, CSV, TSV, JSON, JSON Lines, Excel, Bilibili XML and protobuf, Zoom and YouTube
/// chat, and Moodle and Open edX forums; any of them gzipped; and folders of them.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders; - is standard input, which is also read if nothing else is given
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A message to score; may be repeated
    #[arg(short, long = "text", value_name = "TEXT", allow_hyphen_values = true)]
    texts: Vec<String>,
    /// A model file to score with, instead of the installed one
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// [default: by the name of --output; else table on a terminal and jsonl elsewhere]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Add the words that decided the label, and each emotion word's arithmetic
    #[arg(long)]
    explain: bool,
    /// Add the input's other columns to CSV and JSON Lines
    #[arg(long)]
    keep_columns: bool,
    /// A file to write instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Overwrite that file if it exists
    #[arg(long)]
    force: bool,
    /// Also store each input as a lesson in this database, unless it is there already
    #[arg(long, value_name = "PATH")]
    db: Option<PathBuf>,
    /// Threads that score; the output is the same [default: one for each core, up to 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    #[command(flatten)]
    input: super::InputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let started = Instant::now();
    let model = chosen_model(args.model.as_deref())?;
    let mut summary = Summary::default();
    let sources = match args.files.is_empty() && args.texts.is_empty() {
        true => vec![Source::Stdin],
        false => Source::expand(&args.files, &mut summary)?,
    };
    let path = args.output.as_deref().filter(|path| *path != "-");
    let format = args.format.map_or_else(|| Format::for_output(path), Ok)?;
    let mut keeper = args.db.as_ref().map(|path| Keeper::open(path, &model)).transpose()?;
    let named = args.model.iter().chain(&args.db).map(PathBuf::as_path);
    let inputs: Vec<&Path> = sources.iter().filter_map(Source::path).chain(named).collect();
    let mut file = path.map(|path| AtomicFile::create(path, args.force, &inputs)).transpose()?;
    if file.is_none() {
        classpulse_formats::output::check_standard_output(&inputs)?;
    }
    if sources.contains(&Source::Stdin) && io::stdin().is_terminal() {
        note("Type a message on each line; Ctrl-D ends.");
    }

    let keep_columns = args.keep_columns && format != Format::Table;
    let options = ReadOptions { keep_columns, ..args.input.options() };
    let names_files = sources.len() + usize::from(!args.texts.is_empty()) > 1
        || matches!(sources[..], [Source::InFolder(_)]);
    let layout = Layout::new(format, &model, args.explain, names_files, file.is_none());
    let kept = keep_columns.then(|| KeptColumns::new(&layout, &sources, &options));
    let output: &mut (dyn Write + Send) = match &mut file {
        Some(file) => file,
        None => &mut io::stdout(),
    };
    let threads = if sources.is_empty() { 1 } else { threads(&args) };
    let mut output = Output { writer: output, outlives_reader: keeper.is_some() };
    let tally = pipeline::run(&model, &layout, threads, &mut output, |submit| {
        let mut feeder = Feeder::new(&layout, kept, keeper.as_mut(), submit);
        feeder.texts(&args.texts, &mut summary)?;
        sources.iter().try_for_each(|source| feeder.source(source, &options, &mut summary))?;
        feeder.finish()
    })?;
    file.map(AtomicFile::commit).transpose()?;

    let gap = if format == Format::Table { "\n" } else { "" };
    note(&format!("{gap}{summary}\n{}", tally.describe(&model, started.elapsed())));
    keeper.inspect(|keeper| note(&keeper.describe()));
    Ok(())
}

fn threads(args: &Args) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    args.threads.map_or_else(|| cores().min(MOST_DEFAULT_THREADS), usize::from)
}

/// Unlike `eprintln!`, this survives a closed standard error.
fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}
