use std::io::{Cursor, Write};

use classpulse_formats::limits::{NESTING, RECORD_BYTES, WORKBOOK_UNPACKED_BYTES};

use crate::support::{assert_refused, fixture_bytes, gzip, read};

#[test]
fn a_record_may_be_as_long_as_the_limit() {
    let records = |text: &str| {
        [
            ("a.txt", format!("ok\n{text}\n")),
            ("a.csv", format!("id,text\n1,ok\n2,{text}\n")),
            ("a.jsonl", format!("{{\"text\":\"ok\"}}\n{{\"text\":\"{text}\"}}\n")),
            ("a.xml", format!("<i><d p=\"1\">ok</d><d p=\"2\">{text}</d></i>")),
        ]
    };
    let long = "a".repeat(RECORD_BYTES - 100);
    for (name, file) in records(&long) {
        assert!(read(name, file).texts() == ["ok", &long], "{name}");
    }
    for (name, file) in records(&long.repeat(2)) {
        assert_refused(name, file, &["limit of 1 MiB"]);
    }
    assert_refused("a.pb", b"\x0a\xff\xff\xff\xff\x07\x08\x01", &["record 1", "limit of 1 MiB"]);
}

#[test]
fn json_may_nest_as_deep_as_the_limit() {
    let nested = |levels: usize| {
        format!("{{\"text\":\"ok\",\"x\":{}{}}}\n", "[".repeat(levels - 1), "]".repeat(levels - 1))
    };
    assert_eq!(read("a.jsonl", nested(NESTING)).texts(), ["ok"]);
    assert_refused("a.jsonl", nested(NESTING + 1), &["limit of 64 levels"]);
    assert_refused("a.json", "[".repeat(100_000), &["limit of 64 levels"]);
}

#[test]
fn gzip_that_unpacks_without_end_is_refused() {
    let member = gzip(("a".repeat(1 << 16) + "\n").repeat(16));
    assert_refused("a.txt.gz", member.repeat(1000), &["unpacks past the limit", "gunzip"]);
}

#[test]
fn a_workbook_that_unpacks_without_end_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("part", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&vec![b' '; 1 << 20]).unwrap();
    for copy in 0..WORKBOOK_UNPACKED_BYTES >> 20 {
        archive.shallow_copy_file("part", &copy.to_string()).unwrap();
    }
    let file = archive.finish().unwrap().into_inner();
    assert_refused("a.xlsx", file, &["unpacks past the limit of 256 MiB"]);
}

#[test]
fn a_stray_cell_in_the_far_corner_is_refused() {
    for (name, limit) in
        [("far.xls", "limit of 2500000 cells"), ("far.xlsx", "limit of 1024 columns")]
    {
        assert_refused(name, fixture_bytes(&format!("../refused/{name}")), &[limit]);
    }
}

#[test]
fn only_the_first_warnings_are_kept() {
    let read = read("a.jsonl", "{\"text\":\"ok\"}\n".to_owned() + &"{\"oops\n".repeat(100));
    assert_eq!((read.summary.warnings.len(), read.summary.more_warnings), (20, 80));
}
