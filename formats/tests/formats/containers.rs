//! What lies around any format: encodings, gzip and folders.

use std::fs;

use classpulse_formats::{Format, ReadOptions};

use crate::support::*;

const TABLE: &str = "time,text\r\n1,老師講得很清楚\r\n2,這一步沒有聽懂\r\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_are_detected() {
    let marked = format!("\u{feff}{TABLE}");
    for bytes in [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        encoding_rs::GB18030.encode(TABLE).0.into(),
        encoding_rs::BIG5.encode(TABLE).0.into(),
        marked.into_bytes(),
    ] {
        assert_eq!(read("a.csv", bytes).texts(), ["老師講得很清楚", "這一步沒有聽懂"]);
    }
}

#[test]
fn utf16_with_no_mark_names_its_flag() {
    let bytes = utf16(TABLE, u16::to_le_bytes);
    assert_refused("a.csv", &bytes, &["--encoding utf-16le"]);
    let options = ReadOptions { encoding: Some("UTF-16LE".into()), ..ReadOptions::default() };
    assert_eq!(try_read("a.csv", bytes, &options).unwrap().messages.len(), 2);
}

#[test]
fn the_encoding_is_found_even_after_much_ascii() {
    let text = "plain\n".repeat(30_000) + "老师讲得很好，谢谢老师\n";
    let read = read("a.txt", encoding_rs::GB18030.encode(&text).0);
    assert_eq!(read.texts().last(), Some(&"老师讲得很好，谢谢老师"));
}

#[test]
fn records_come_whole_across_the_edges_of_reads() {
    let texts: Vec<String> = (0..9000).map(|number| format!("第{number}条\n好😀")).collect();
    let each = |before: &str, after: &str, line_break: &str| {
        let record = |text: &String| format!("{before}{}{after}", text.replace('\n', line_break));
        texts.iter().map(record).collect::<String>()
    };
    for file in [
        format!("text,id\r\n{}", each("\"", "\",1\r\n", "\r\n")),
        format!("<i>{}</i>", each("<d p=\"1,1\">", "</d>", "\n")),
        format!("[{}]", each("{\"text\":\"", "\"},", "\\n")),
        each("{\"text\":\"", "\"}\n", "\\n"),
        each("10:00:00 From A to Everyone:\r\n\t", "\r\n", "\r\n\t"),
    ] {
        assert!(read("chat", &file).texts() == texts, "{file:.40}");
    }
}

#[test]
fn every_format_may_be_gzipped_and_have_any_name() {
    for entry in fs::read_dir(fixture_path("")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if !name.starts_with('.') {
            assert_eq!(read("x", gzip(fixture_bytes(&name))).messages, fixture(&name).messages);
        }
    }
}

#[test]
fn a_cut_off_gzip_file_keeps_its_start() {
    let packed = gzip((0..5000).map(|number| format!("message {number}\n")).collect::<String>());
    let read = read("a.txt.gz", &packed[..packed.len() / 2]);
    assert!((1000..5000).contains(&read.messages.len()));
    read.assert_warns("gzip data is cut off");
    assert_refused("a.txt.gz", &packed[..12], &["gzip data is cut off"]);
}

#[test]
fn the_format_can_be_named() {
    let options = ReadOptions { format: Some(Format::Lines), ..ReadOptions::default() };
    assert_eq!(try_read("a.csv", "id,text\n1,a", &options).unwrap().texts(), ["id,text", "1,a"]);
}

#[test]
fn a_folder_is_read_in_order_of_name_past_what_is_no_chat() {
    let folder = tempfile::tempdir().unwrap();
    let options = ReadOptions::default();
    assert!(read_path(&folder, &options).unwrap_err().to_string().contains("no chat files"));
    fs::create_dir(folder.path().join("week 2")).unwrap();
    for (name, content) in [
        ("week 2/chat.txt.gz", gzip("second")),
        ("week 1.csv", "text\nfirst".into()),
        ("grades.csv", "pupil,grade\nAnn,3".into()),
        ("video.mp4", "not chat".into()),
        (".hidden.txt", "not chat".into()),
    ] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let read = read_path(&folder, &options).unwrap();
    assert_eq!(read.texts(), ["first", "second"]);
    read.assert_warns("grades.csv: passed over");
    read.assert_warns("video.mp4: passed over");
}

#[test]
fn files_that_are_no_text_are_refused() {
    assert_refused("a.pdf", "%PDF-1.7\n1 0 obj", &["neither text nor"]);
    assert_refused("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", &["neither text nor"]);
    assert_refused("a.xlsx", &fixture_bytes("workbook.xlsx")[..900], &["no readable workbook"]);
}
