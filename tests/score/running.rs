use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{BINARY, Device};

fn with_many_lines() -> Device {
    let device = Device::new();
    device.write("many.txt", (0..5000).map(|line| format!("第{line}条 ok\n")).collect::<String>());
    device
}

#[test]
fn threads_change_nothing() {
    let device = with_many_lines();
    let run = |threads| {
        let output = device.command(BINARY, &["score", "many.txt", "--threads", threads]).output();
        let output = output.unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        let (counts, last) = notes.split_once("scored in").unwrap();
        assert!(counts.starts_with("read 5000 rows: 5000 messages, 0 skipped\nlabels: "));
        assert!(last.contains(classpulse::Model::embedded().kernel_name()));
        (String::from_utf8(output.stdout).unwrap(), counts.to_owned())
    };
    let alone = run("1");
    assert_eq!(alone.0.lines().count(), 5000);
    assert!(run("3") == alone);
}

#[test]
fn a_pipe_is_answered_line_by_line() {
    let device = Device::new();
    for (threads, lines) in [("1", ["好", "ok"]), ("2", ["1", "好"]), ("2", [r#"{"text":"a"}"#; 2])]
    {
        let mut command = device.command(BINARY, &["score", "--threads", threads]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (sender, answers) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        for (row, line) in (1..).zip(lines) {
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
            let answer = answers.recv_timeout(Duration::from_secs(60)).unwrap();
            assert!(answer.starts_with(&format!("{{\"row\":{row},")));
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly_unless_it_is_storing() {
    let device = with_many_lines();
    for [flag, value] in [["--threads", "1"], ["--threads", "2"], ["--db", "class.db"]] {
        let closed = std::io::pipe().unwrap().1;
        let mut command = device.command(BINARY, &["score", "many.txt", flag, value]);
        let output = command.stdout(closed).output().unwrap();
        assert!(output.status.success());
        assert_eq!(output.stderr.is_empty(), flag != "--db");
    }
    assert_eq!(device.export().len(), 5000);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure() {
    let device = with_many_lines();
    for threads in ["1", "2"] {
        let mut command = device.command(BINARY, &["score", "many.txt", "--threads", threads]);
        let output = command.stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the results"));
    }
}

#[test]
fn failures_name_their_cause_and_bad_usage_exits_with_two() {
    let device = Device::new();
    device.write("a.csv", "id,text\n1,ok\n");
    for (arguments, cause) in [
        (&["missing.csv"][..], "missing.csv: no such file"),
        (&["a.csv", "--text-column", "body"], "the columns are 'id', 'text'"),
        (&["a.csv", "--encoding", "klingon"], "unknown encoding"),
        (&["a.csv", "--model", "missing.cpm"], "missing.cpm"),
        (&["a.csv", "-o", "out.xlsx"], "name a .csv file"),
    ] {
        assert!(device.fail(&[&["score"], arguments].concat()).contains(cause), "{cause}");
    }
    for [flag, value] in [["--threads", "0"], ["--format", "yaml"], ["--input-format", "doc"]] {
        let output = device.command(BINARY, &["score", flag, value]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
    }
}

#[test]
fn no_file_is_lost() {
    let device = Device::new();
    device.write("in.txt", "hello\n");
    device.write("bad.csv", "q1,q2\na,b\n");
    device.write("out.csv", "old");
    assert!(device.fail(&["score", "in.txt", "-o", "out.csv"]).contains("--force"));
    device.fail(&["score", "in.txt", "bad.csv", "-o", "out.csv", "--force"]);
    assert_eq!(device.read("out.csv"), "old");
    assert!(device.fail(&["score", "in.txt", "-o", "./in.txt", "--force"]).contains("an input"));
    let appended = File::options().append(true).open(device.path("in.txt")).unwrap();
    let output = device.command(BINARY, &["score", "in.txt"]).stdout(appended).output().unwrap();
    assert_eq!((output.status.code(), device.read("in.txt").as_str()), (Some(1), "hello\n"));
    device.run(&["score", "in.txt", "-o", "out.csv", "--force"]);
    assert!(device.read("out.csv").contains("hello"));
}

#[test]
fn completions_and_manual_pages_know_the_flags() {
    let device = Device::new();
    assert!(device.run(&["completions", "bash"]).contains("--keep-columns"));
    assert!(device.run(&["man"]).contains("classpulse\\-score"));
    assert!(device.run(&["man", "score"]).contains("keep\\-columns"));
}
