//! The command line: one module for each verb.

mod bench;
mod export;
mod input;
mod lessons;
mod manual;
mod model;
mod report;
mod score;
mod serve;

use clap::Parser;
use input::InputArgs;

/// Scores classroom bullet-chats offline, in Chinese and English
#[derive(Parser)]
#[command(name = "classpulse", version)]
enum Verb {
    Score(score::Args),
    Report(report::Args),
    Serve(serve::Args),
    Lessons(lessons::Args),
    Export(export::Args),
    Model(model::Args),
    Bench(bench::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

pub fn run() -> anyhow::Result<()> {
    match Verb::parse() {
        Verb::Score(args) => score::run(args),
        Verb::Report(args) => report::run(args),
        Verb::Serve(args) => serve::run(args),
        Verb::Lessons(args) => lessons::run(args),
        Verb::Export(args) => export::run(args),
        Verb::Model(args) => model::run(args),
        Verb::Bench(args) => bench::run(args),
        Verb::Completions(args) => manual::completions(args),
        Verb::Man(args) => manual::man(args),
    }
}

#[test]
fn flags_are_consistent() {
    <Verb as clap::CommandFactory>::command().debug_assert();
}
