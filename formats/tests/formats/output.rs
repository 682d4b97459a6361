use std::fs;
use std::io::Write;

use classpulse_formats::output::{AtomicFile, CsvWriter, printable, write_atomically};

use crate::support::{fixture, read};

fn csv(texts: &[&str]) -> String {
    let mut writer = CsvWriter::new(Vec::new());
    writer.write_row(["id", "text"]).unwrap();
    texts.iter().for_each(|text| writer.write_row(["1", text]).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn csv_has_a_byte_order_mark_and_no_formulas() {
    let written = csv(&["=1+1", "@A1", "-_-", "+1", "\t=x", "＝1", "-1.5", "好;=1", "a\"b"]);
    let cells = [
        "\"'=1+1\"",
        "\"'@A1\"",
        "\"'-_-\"",
        "\"'+1\"",
        "\"'\t=x\"",
        "\"'＝1\"",
        "-1.5",
        "\"好;=1\"",
        "\"a\"\"b\"",
    ];
    assert_eq!(written, format!("\u{feff}id,text\n1,{}\n", cells.join("\n1,")));
}

#[test]
fn what_is_written_reads_back_the_same() {
    let letters = ["'", "=", "-", "\"", ",", ";", "\n", " ", "1", "a", "好", "@"];
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = |_| (0..4).map(|_| random.choice(letters).unwrap()).collect::<String>();
    let made: Vec<String> = (0..3000).map(&mut text).collect();
    let given = fixture("stays-text.txt");
    let made = made.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
    let texts: Vec<&str> = given.texts().into_iter().chain(made).collect();
    assert_eq!(read("a.csv", csv(&texts)).texts(), texts);
}

#[test]
fn a_file_appears_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    for (commits, expected) in [(false, "old"), (true, "new")] {
        let mut file = AtomicFile::create(&path, true, &[]).unwrap();
        file.write_all(b"new").and_then(|()| file.flush()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        if commits {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn a_file_is_not_overwritten_unasked_even_if_it_appears_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let file = AtomicFile::create(&path, false, &[]).unwrap();
    fs::write(&path, "theirs").unwrap();
    for result in [file.commit(), write_atomically(&path, b"ours", false, &[])] {
        assert!(result.unwrap_err().to_string().contains("--force"));
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
}

#[test]
fn an_input_is_never_overwritten_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link] = ["in.csv", "link.csv"].map(|name| folder.path().join(name));
    fs::write(&input, "input").unwrap();
    fs::hard_link(&input, &link).unwrap();
    for output in [&input, &link] {
        let error = write_atomically(output, b"results", true, &[&input]).unwrap_err();
        assert!(error.to_string().contains("is also an input"));
    }
    assert_eq!(fs::read_to_string(&input).unwrap(), "input");
}

#[test]
fn text_cannot_steer_a_terminal() {
    assert_eq!(printable("a\x1b[2J\u{9b}\u{202e}\n好"), "a\u{fffd}[2J\u{fffd}\u{fffd} 好");
}
