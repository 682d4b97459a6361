//! `lessons`: lists what a database holds.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use classpulse::store::{Lesson, Store};
use classpulse_formats::output::printable;

/// List the lessons in a database
#[derive(clap::Args)]
pub struct Args {
    /// The lesson database
    #[arg(long, value_name = "PATH")]
    db: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let store = Store::open_read_only(&args.db)?;
    let mut output = std::io::stdout().lock();
    writeln!(
        output,
        "number  {:32}  {:16}  {:16}  state     messages  title",
        "id", "device", "date"
    )?;
    for lesson in store.lessons()? {
        let Lesson { number, id, device, date, state, title, .. } = &lesson;
        let (date, messages) = (date.as_deref().unwrap_or("-"), store.message_count(&lesson)?);
        let row = format!(
            "{number:6}  {id}  {device}  {date:16}  {:8}  {messages:8}  {title}",
            state.name()
        );
        writeln!(output, "{}", printable(&row))?;
    }
    Ok(())
}

/// The lessons with these numbers or ids.
pub fn named(store: &Store, names: &[String]) -> Result<Vec<Lesson>> {
    let path = store.path().display();
    let find = |name: &String| {
        let missing =
            || format!("{path} has no lesson {name}; `classpulse lessons --db {path}` lists them");
        store.lesson(name)?.with_context(missing)
    };
    names.iter().map(find).collect()
}
