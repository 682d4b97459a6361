//! The thread that owns the room. Jobs that arrive together share one commit, and none is
//! answered before that commit is on the disk.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;

use tokio::sync::oneshot;

use super::refusal::{Outcome, Refusal};
use super::room::Room;
use crate::store;

/// Bounds how long the first job of a group waits for the last.
const LARGEST_GROUP: usize = 512;

/// Sends a job's result on its way, given the fate of its commit.
type Answer = Box<dyn FnOnce(&store::Result<()>)>;
/// Also says whether the database failed it, which spoils the whole transaction.
type Job = Box<dyn FnOnce(&mut Room) -> (Answer, store::Result<()>) + Send>;

/// A handle through which to hand in jobs. `None` closes the desk.
#[derive(Clone)]
pub struct Desk(Sender<Option<Job>>);

impl Desk {
    pub fn start(room: Room) -> (Self, JoinHandle<()>) {
        let (sender, jobs) = mpsc::channel();
        (Self(sender), std::thread::spawn(move || work(room, &jobs)))
    }

    /// Runs `job`, and gives its result once all that it wrote or saw is durable.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Room) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let (reply, result) = oneshot::channel();
        let _ = self.0.send(Some(Box::new(move |room| {
            let outcome = job(room);
            let health = match &outcome {
                Err(Refusal::Storage(fault)) => Err(fault.clone()),
                _ => Ok(()),
            };
            let answer = move |commit: &store::Result<()>| {
                let _ = reply.send(commit.clone().map_err(Refusal::from).and(outcome));
            };
            (Box::new(answer), health)
        })));
        result.await.unwrap_or(Err(Refusal::Unavailable))
    }

    /// Hands in a job that writes nothing and has no result.
    pub fn send(&self, job: impl FnOnce(&mut Room) + Send + 'static) {
        let _ = self.0.send(Some(Box::new(move |room| {
            job(room);
            (Box::new(|_| {}), Ok(()))
        })));
    }

    pub fn close(&self) {
        let _ = self.0.send(None);
    }
}

fn work(mut room: Room, jobs: &Receiver<Option<Job>>) {
    let mut open = true;
    while open {
        let first = match jobs.recv_timeout(room.publish()) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => None,
        };
        let mut answers = Vec::new();
        let mut health = Ok(());
        for job in std::iter::once(first).chain(jobs.try_iter()).take(LARGEST_GROUP) {
            open = job.is_some();
            let Some(job) = job else { break };
            let (answer, job_health) = job(&mut room);
            answers.push(answer);
            health = job_health;
            if health.is_err() {
                break;
            }
        }
        let commit = room.settle(health);
        answers.into_iter().for_each(|answer| answer(&commit));
    }
    room.close();
}
