use crate::support::{assert_refused, read};

#[test]
fn every_arrangement_gives_the_same_messages() {
    let (one, two) = (r#"{"time":1.5,"text":"\u597d"}"#, r#"{"text":"b \"c\"","time":"0:03"}"#);
    for json in [
        format!("{one}\n{two}\n"),
        format!("{one},\n{two},\n"),
        format!("[{one},{two}]"),
        format!("[\n  {one},\n  {two},\n]\n"),
        format!("{{\"message\":\"ok\",\"data\":{{\"replies\":[{one},{two}]}}}}"),
        format!("{{\n \"title\": \"x\",\n \"messages\": [\n{one},\n{two}\n]\n}}"),
        format!("{{\n \"messages\": [\n{one},\n{two},\n]\n}}"),
        format!("{one}\n{two}").replace('{', "{\n  "),
    ] {
        let read = read("chat", &json);
        assert_eq!(read.texts(), ["好", "b \"c\""], "{json}");
        assert_eq!(read.times(), [1.5, 3.0], "{json}");
    }
}

#[test]
fn a_list_of_strings_is_a_list_of_messages() {
    assert_eq!(read("a.json", r#"["one", "two"]"#).texts(), ["one", "two"]);
}

#[test]
fn long_ids_keep_their_digits_and_nested_keys_are_columns() {
    let read = read("a.jsonl", r#"{"id":1615737398678121217,"author":{"name":"A"},"text":"x"}"#);
    assert_eq!(read.messages[0].id.as_deref(), Some("1615737398678121217"));
    assert_eq!(read.authors(), [Some("A")]);
}

#[test]
fn pythons_nan_is_no_value() {
    let read = read("a.jsonl", r#"{"author":NaN,"text":"why \"NaN\",}","time":-Infinity}"#);
    assert_eq!((read.texts(), read.authors()), (vec!["why \"NaN\",}"], vec![None]));
}

#[test]
fn a_damaged_record_costs_only_itself() {
    let lines = read("a.jsonl", "{\"text\":\"one\"}\n{\"text\":\"tw\n{\"text\":\"three\"}\n");
    assert_eq!(lines.texts(), ["one", "three"]);
    lines.assert_warns("a.jsonl: line 2");
    let list = read("a.json", r#"[{"text":"one"},{"text":oops},{"text":"three"},{"te"#);
    assert_eq!(list.texts(), ["one", "three"]);
    list.assert_warns("record 2: it is no valid JSON");
    list.assert_warns("record 4: the file ends mid-record");
}

#[test]
fn with_no_text_the_keys_are_listed() {
    assert_refused("a.jsonl", r#"{"q":"x","n":1}"#, &["'q', 'n'", "--text-column"]);
}

#[test]
fn chat_that_looks_like_json_is_text() {
    for first in ["[doge]", "{smile}", "[1] is the answer", "\"quoted\""] {
        assert_eq!(read("a.txt", format!("{first}\nok\n")).texts(), [first, "ok"]);
    }
}
