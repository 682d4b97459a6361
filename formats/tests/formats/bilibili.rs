use classpulse_formats::Skip;

use crate::support::{assert_refused, fixture, read};

#[test]
fn a_cut_off_file_keeps_its_whole_records() {
    let read = fixture("bilibili-cut-off.xml");
    assert_eq!(read.texts(), ["老师好", "这一步没看懂", "原来如此"]);
    read.assert_warns("bilibili-cut-off.xml: record 4: the file ends mid-record");
}

#[test]
fn characters_that_xml_forbids_are_read() {
    assert_eq!(
        fixture("bilibili-bad-characters.xml").texts(),
        ["前排听课", "a&b 是按位与吗", "为什么 i<n 不取等号", "x < y && 懂了"]
    );
}

#[test]
fn effects_and_code_are_skipped_and_counted() {
    let read = fixture("bilibili-modes.xml");
    assert_eq!(read.texts(), ["第二条", "第一条"]);
    assert_eq!(read.times(), [40.0, 10.0]);
    assert_eq!(read.each(|message| message.row), [1, 4]);
    assert_eq!(read.summary.skipped(Skip::Effect), 2);
}

#[test]
fn the_second_layout_counts_milliseconds() {
    let read = fixture("bilibili-v2.xml");
    assert_eq!(read.times(), [83.5, 90.0]);
    assert_eq!(read.each(|message| message.id.as_deref()), [Some("7001"), Some("7002")]);
}

#[test]
fn a_recorded_stream_has_no_ids_or_senders() {
    let read = fixture("bilibili-recorder.xml");
    assert_eq!(read.texts(), ["卡了", "卡了", "现在好了"]);
    assert_eq!(read.messages[0].sent, Some(1_709_510_404.1));
    assert_eq!(read.authors(), [None; 3]);
    assert!(read.messages.iter().all(|message| message.id.is_none()));
}

#[test]
fn an_unclosed_record_costs_only_itself() {
    let read = read("a.xml", r#"<i><d p="1,1">lost<d p="2,1"><![CDATA[a &amp; b]]></d></i>"#);
    assert_eq!(read.texts(), ["a &amp; b"]);
    read.assert_warns("record 1: it has no closing tag");
}

#[test]
fn other_xml_is_refused() {
    assert_refused("a.xml", "<?xml version=\"1.0\"?><notes>hi</notes>", &["no Bilibili"]);
}

/// Id 2⁶², the position, the mode, the sender `ab` and the text.
pub fn protobuf_record(tenths: u8, mode: u8, text: &str) -> Vec<u8> {
    let milliseconds = u16::from(tenths) * 100;
    let mut body = [&[0x08][..], &[0x80; 8], &[0x40]].concat();
    if tenths > 0 {
        body.extend([0x10, milliseconds as u8 | 0x80, (milliseconds >> 7) as u8]);
    }
    body.extend([0x18, mode, 0x32, 2, b'a', b'b', 0x3a, text.len() as u8]);
    body.extend(text.bytes());
    [vec![0x0a, body.len() as u8], body].concat()
}

#[test]
fn protobuf_segments_are_found_by_content() {
    let records = [(0, 1, "老师好"), (5, 7, "[0,0]"), (125, 5, "懂了")];
    let segment = records.map(|(tenths, mode, text)| protobuf_record(tenths, mode, text)).concat();
    let whole = read("seg.so", &segment);
    assert_eq!(whole.texts(), ["老师好", "懂了"]);
    assert_eq!(whole.times(), [0.0, 12.5]);
    assert_eq!(whole.authors(), [Some("ab"); 2]);
    assert_eq!(whole.messages[0].id.as_deref(), Some("4611686018427387904"));
    assert_eq!(whole.summary.skipped(Skip::Effect), 1);

    let cut = read("seg.so", &segment[..segment.len() - 2]);
    assert_eq!(cut.texts(), ["老师好"]);
    cut.assert_warns("record 3: the file ends mid-record");
}
