//! Scores batches, on the caller's thread or on several others, and writes them in order.

use std::io::{ErrorKind, Write};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread;

use anyhow::{Context, Result};
use classpulse::Model;

use super::batch::Batch;
use super::layout::Layout;
use super::tally::Tally;

/// The reader runs this far ahead of the output, which bounds memory.
const BATCHES_PER_THREAD: usize = 4;

/// Takes a batch's messages, and leaves it empty.
pub type Submit<'a> = &'a mut dyn FnMut(&mut Batch) -> Result<()>;

/// A batch, and where to send it once it is scored.
type Job = (Batch, SyncSender<Batch>);

pub struct Output<'a> {
    pub writer: &'a mut (dyn Write + Send),
    /// Whether to go on past a closed pipe, since the messages are also being stored.
    pub outlives_reader: bool,
}

pub fn run(
    model: &Model,
    layout: &Layout,
    threads: usize,
    output: &mut Output,
    feed: impl FnOnce(Submit) -> Result<()>,
) -> Result<Tally> {
    if threads > 1 {
        return run_on_threads(model, layout, threads, output, feed);
    }
    let (mut scorer, mut tally) = (model.scorer(), Tally::new(model));
    feed(&mut |batch| {
        batch.score(&mut scorer, layout, &mut tally);
        write(batch, output)
    })?;
    Ok(tally)
}

fn run_on_threads(
    model: &Model,
    layout: &Layout,
    threads: usize,
    output: &mut Output,
    feed: impl FnOnce(Submit) -> Result<()>,
) -> Result<Tally> {
    let (jobs, waiting) = channel::<Job>();
    let waiting = Mutex::new(waiting);
    thread::scope(|scope| {
        let (turns, in_order) = sync_channel(threads * BATCHES_PER_THREAD);
        let (written, spare) = channel();
        let start =
            |_| thread::Builder::new().spawn_scoped(scope, || work(model, layout, &waiting));
        let workers: Result<Vec<_>, _> = (0..threads).map(start).collect();
        let workers = workers.context("cannot start a thread; lower --threads")?;
        let writer = scope.spawn(|| write_in_order(in_order, written, output));

        let fed = feed(&mut |batch| {
            let (done, turn) = sync_channel(1);
            turns.send(turn).ok().context("the output has stopped")?;
            let full = std::mem::replace(batch, spare.try_recv().unwrap_or_default());
            jobs.send((full, done)).ok().context("scoring has stopped")
        });
        drop((jobs, turns));

        // A failure to write is also why feeding stopped, so it comes first.
        joined(writer).and(fed)?;
        Ok(workers.into_iter().map(joined).fold(Tally::new(model), Tally::merged))
    })
}

fn work(model: &Model, layout: &Layout, waiting: &Mutex<Receiver<Job>>) -> Tally {
    let (mut scorer, mut tally) = (model.scorer(), Tally::new(model));
    let next_job = || waiting.lock().ok()?.recv().ok();
    while let Some((mut batch, done)) = next_job() {
        batch.score(&mut scorer, layout, &mut tally);
        // This fails only once the writer has, and that is reported.
        let _ = done.send(batch);
    }
    tally
}

fn write_in_order(
    turns: Receiver<Receiver<Batch>>,
    written: Sender<Batch>,
    output: &mut Output,
) -> Result<()> {
    for turn in turns {
        let mut batch = turn.recv()?;
        write(&mut batch, output)?;
        let _ = written.send(batch);
    }
    Ok(())
}

fn write(batch: &mut Batch, output: &mut Output) -> Result<()> {
    let written = output.writer.write_all(&batch.output).and_then(|()| output.writer.flush());
    batch.clear();
    match written {
        Err(error) if output.outlives_reader && error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the results"),
    }
}

fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
