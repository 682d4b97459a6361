//! Merges 50 devices of 100,000 messages each: `cargo bench --bench collect [-- DEVICES]`.
//! It needs about 2 GB of disk.

#[path = "../tests/classroom/support.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::time::Instant;

use classpulse::Model;
use classpulse::store::{Applied, Correction, LessonState, Message, Scoring, Store};
use classpulse::sync::merge;
use support::{Device, project_file};

const LESSONS: usize = 100;
const MESSAGES_A_LESSON: usize = 1000;

fn main() {
    let devices = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(50);
    let folder = Device::new();
    let lesson = scored_lesson();
    let paths: Vec<PathBuf> =
        (0..devices).map(|number| folder.path(&format!("{number}.db"))).collect();
    paths.iter().for_each(|path| fill(path, &lesson));
    let campus = folder.path("campus.db");
    let total = devices * LESSONS * MESSAGES_A_LESSON;

    let (first, seconds) = collect("first collection", &campus, &paths);
    assert_eq!(first.iter().map(|applied| applied.messages).sum::<usize>(), total);
    let (rate, size) = (total as f64 / seconds, campus.metadata().unwrap().len() as f64);
    println!("  {total} messages, {rate:.0} a second, {:.0} bytes each", size / total as f64);
    println!(
        "  {:.1} times as long as SQLite's own copy of the rows",
        seconds / plain_copy(&folder, &paths)
    );

    let (again, _) = collect("repeated", &campus, &paths);
    assert!(again.iter().all(|applied| *applied == Applied::default()));

    paths.iter().for_each(|path| correct_and_delete(path));
    let (later, _) =
        collect("after 100 corrections and a deletion on each device", &campus, &paths);
    assert!(later.iter().all(|applied| (applied.messages, applied.deleted_lessons) == (100, 1)));

    let start = Instant::now();
    let corrections = folder.run(&["export", "--db", "campus.db", "--corrections"]);
    assert_eq!(corrections.lines().count(), 1 + 100 * devices);
    println!("export of the corrections: {:.1?}", start.elapsed());
    let start = Instant::now();
    folder.run(&["report", "--db", "campus.db", "-o", "campus.html"]);
    println!("report: {:.1?}", start.elapsed());
}

fn scored_lesson() -> Vec<Message> {
    let (sample, _) =
        classpulse_formats::read_all(project_file("samples/lecture.csv"), &Default::default())
            .unwrap();
    let model = Model::embedded();
    let mut scorer = model.scorer();
    let message = |(read, number): (&classpulse_formats::OwnedMessage, i64)| {
        let (author, scoring) =
            (format!("{:010x}", number % 200), Scoring::new(&model, &scorer.score(&read.text)));
        let message =
            Message::new(number, format!("{author}-{number}"), read.text.clone(), scoring);
        Message { time: Some(number as f64 * 2.7), author: Some(author), ..message }
    };
    sample.iter().cycle().zip(1..).take(MESSAGES_A_LESSON).map(message).collect()
}

fn fill(path: &Path, messages: &[Message]) {
    let store = Store::open(path).unwrap();
    store.begin().unwrap();
    for _ in 0..LESSONS {
        let lesson = store.add_lesson("Linear algebra", LessonState::Ended).unwrap();
        messages.iter().for_each(|message| assert!(store.put_message(&lesson, message).unwrap()));
    }
    store.commit().unwrap();
}

fn correct_and_delete(path: &Path) {
    let store = Store::open(path).unwrap();
    let lessons = store.lessons().unwrap();
    store.begin().unwrap();
    for mut message in store.messages(&lessons[1]).unwrap().into_iter().step_by(10) {
        message.correction = Some(Correction { label: "neutral".into(), signals: Vec::new() });
        store.update_message(&lessons[1], &mut message).unwrap();
    }
    store.delete_lesson(&lessons[0]).unwrap();
    store.commit().unwrap();
}

/// The calls that `classpulse-host collect` makes.
fn collect(what: &str, campus: &Path, devices: &[PathBuf]) -> (Vec<Applied>, f64) {
    let start = Instant::now();
    let store = Store::open(campus).unwrap();
    let applied = devices.iter().map(|device| merge(&store, device).unwrap()).collect();
    store.scrub().unwrap();
    drop(store);
    println!("{what}: {:.1?}", start.elapsed());
    (applied, start.elapsed().as_secs_f64())
}

/// The seconds for the least that any merge must do: `INSERT ... SELECT`, with no checks.
fn plain_copy(folder: &Device, devices: &[PathBuf]) -> f64 {
    let path = folder.path("plain.db");
    drop(Store::open(&path).unwrap());
    let (start, connection) = (Instant::now(), rusqlite::Connection::open(&path).unwrap());
    let others =
        "SELECT group_concat(name) FROM pragma_table_info('messages') WHERE name != 'lesson'";
    let others: String = connection.query_row(others, [], |row| row.get(0)).unwrap();
    for (number, device) in devices.iter().enumerate() {
        connection.execute("ATTACH ? AS device", [device.to_str()]).unwrap();
        let copy = format!(
            "INSERT INTO messages SELECT lesson + {}, {others} FROM device.messages",
            number * LESSONS
        );
        connection.execute_batch(&format!("{copy}; DETACH device")).unwrap();
    }
    drop(connection);
    let seconds = start.elapsed().as_secs_f64();
    std::fs::remove_file(path).unwrap();
    seconds
}
