//! Loads a real server on loopback: `cargo bench --bench load [-- SECONDS]`. Needs Linux.
//!
//! Throughout, 500 students hold their event streams open, a teacher's page and a projector read
//! theirs, and one more teacher's page never reads at all.

#[path = "../tests/classroom/support.rs"]
mod support;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{Client, Device, Server, project_file};

const STUDENTS: usize = 500;
const ONE_BY_ONE: usize = 1000;

type Arrivals = Arc<Mutex<HashMap<String, Instant>>>;

struct Student {
    number: usize,
    client: Client,
    seat: Value,
}

fn main() {
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10);
    rlimit::increase_nofile_limit(4096).unwrap();
    let (sample, _) =
        classpulse_formats::read_all(project_file("samples/lecture.csv"), &Default::default())
            .unwrap();
    let text = |number: usize| sample[number % sample.len()].text.as_str();

    let device = Device::new();
    let server = device.serve(&[]);
    server.start_lesson();
    let code = json!({ "code": server.get("/api/room")["code"] });
    let join = |number| Student {
        number,
        client: server.another(),
        seat: server.ok("POST /api/join", code.clone()),
    };
    let students: Vec<_> = (0..STUDENTS).map(join).collect();
    let stream = |student: &Student| {
        server.events(&format!("/api/seat?ticket={}", student.seat["ticket"].as_str().unwrap()))
    };
    let _streams: Vec<_> = students.iter().map(stream).collect();
    let _stalled = server.events("/api/events");
    let projector = server.events("/api/projector");
    std::thread::spawn(|| projector.count());
    let arrivals = watch(&server);

    let (_, idle) = written_during(&server, || std::thread::sleep(Duration::from_secs(3)));
    println!("idle for 3 s: {idle} bytes written");

    let (took, written) = written_during(&server, || {
        (0..ONE_BY_ONE)
            .for_each(|number| _ = server.relay(&format!("{number:016x}"), "a", text(number)));
    });
    let ungrouped = ONE_BY_ONE as f64 / took;
    println!("one at a time: {ungrouped:.0} messages a second, {}", wear(written, ONE_BY_ONE));

    let mut sent = Vec::new();
    let (_, written) = written_during(&server, || {
        sent = in_parallel(&students, |student, start| steady(student, start, seconds, text))
    });
    std::thread::sleep(Duration::from_secs(1));
    let seen = std::mem::take(&mut *arrivals.lock().unwrap());
    let mut delays: Vec<_> =
        sent.iter().map(|(id, due)| seen.get(id).map_or(Duration::MAX, |at| *at - *due)).collect();
    delays.sort();
    let [median, p99, worst] =
        [0.5, 0.99, 1.0].map(|rank| delays[((delays.len() - 1) as f64 * rank) as usize]);
    println!(
        "500 a second: post to teacher's page {median:.1?} median, {p99:.1?} p99, {worst:.1?} worst; {}",
        wear(written, sent.len())
    );

    let (mut count, busy_before) = (0, processor_seconds(&server));
    let (took, written) = written_during(&server, || {
        let flood = |student: &Student, start: Instant| {
            let going = (0..).take_while(|_| start.elapsed() < Duration::from_secs(seconds));
            let author = student.number.to_string();
            going
                .map(|turn| {
                    student.client.relay(
                        &format!("{turn}-{author}"),
                        &author,
                        text(turn + student.number),
                    )
                })
                .collect()
        };
        count = in_parallel(&students, flood).len();
    });
    let rate = count as f64 / took;
    println!(
        "flat out: {rate:.0} durable messages a second, {:.1} times one at a time; {}",
        rate / ungrouped,
        wear(written, count)
    );

    let busy = processor_seconds(&server) - busy_before;
    println!("  the server used {:.0} µs of processor time a message", 1e6 * busy / count as f64);

    assert_eq!(server.get("/api/summary")["messages"], ONE_BY_ONE + sent.len() + count);
    println!("peak memory: {:.1} MB", reading(&server, "status", "VmHWM:") as f64 * 1024.0 / 1e6);
}

/// One message a second. Every other one takes the bridge's route, since a student may send only
/// one in two seconds. Delays count from when a message was due, so a slow server cannot hide.
fn steady<'a>(
    student: &Student,
    start: Instant,
    seconds: u64,
    text: impl Fn(usize) -> &'a str,
) -> Vec<(String, Instant)> {
    let send = |turn: usize| {
        let due =
            start + Duration::from_secs_f64(turn as f64 + student.number as f64 / STUDENTS as f64);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let (author, text) =
            (student.seat["author"].as_str().unwrap(), text(turn + student.number));
        let id = format!("{author}-{turn}");
        if (turn + student.number).is_multiple_of(2) {
            student.client.ok(
                "POST /api/say",
                json!({ "ticket": student.seat["ticket"], "id": turn.to_string(), "text": text }),
            );
        } else {
            student.client.relay(&id, author, text);
        }
        (id, due)
    };
    (0..seconds as usize).map(send).collect()
}

fn in_parallel<T: Send>(
    students: &[Student],
    work: impl Fn(&Student, Instant) -> Vec<T> + Sync,
) -> Vec<T> {
    let start = Instant::now() + Duration::from_millis(200);
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            students.iter().map(|student| scope.spawn(|| work(student, start))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

/// Notes when each message reaches the teacher's page.
fn watch(server: &Server) -> Arrivals {
    let (arrivals, events) = (Arrivals::default(), server.events("/api/events"));
    let noted = arrivals.clone();
    std::thread::spawn(move || {
        for (_, messages) in events.filter(|(name, _)| name == "messages") {
            let ids =
                messages.as_array().unwrap().iter().map(|message| message["id"].as_str().unwrap());
            noted.lock().unwrap().extend(ids.map(|id| (id.to_owned(), Instant::now())));
        }
    });
    arrivals
}

/// The seconds that `work` took, and the bytes that the server sent to storage meanwhile.
fn written_during(server: &Server, work: impl FnOnce()) -> (f64, u64) {
    let (before, start) = (reading(server, "io", "write_bytes:"), Instant::now());
    work();
    (start.elapsed().as_secs_f64(), reading(server, "io", "write_bytes:") - before)
}

fn wear(bytes: u64, messages: usize) -> String {
    format!("{:.2} MB written per 1,000", bytes as f64 / 1e3 / messages as f64)
}

/// User and system time, which Linux counts in hundredths of a second.
fn processor_seconds(server: &Server) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/{}/stat", server.process.0.id())).unwrap();
    text.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

fn reading(server: &Server, file: &str, key: &str) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{}/{file}", server.process.0.id())).unwrap();
    text.split_whitespace().skip_while(|word| *word != key).nth(1).unwrap().parse().unwrap()
}
