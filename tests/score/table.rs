use unicode_width::UnicodeWidthStr;

use crate::support::{BINARY, Device};

#[test]
fn long_chinese_messages_wrap_within_their_column() {
    let text = "老师".repeat(50);
    let table = Device::new().run(&["score", "--format", "table", "-t", &text]);
    let column = table.find("message").unwrap();
    let lines: Vec<&str> = table.lines().skip(1).collect();
    assert_eq!(lines.iter().map(|line| &line[column..]).collect::<String>(), text);
    assert!(lines.iter().all(|line| line.width() <= 110) && lines[0].width() >= 109);
}

#[test]
fn only_the_table_itself_colours_a_terminal() {
    let device = Device::new();
    let arguments = ["score", "--format", "table", "--explain", "-t", "\x1b[2J太好了\x07谢谢老师"];
    assert!(!device.run(&arguments).contains(['\x1b', '\x07']));
    let mut command = device.command(BINARY, &arguments);
    let coloured = String::from_utf8(command.env("CLICOLOR_FORCE", "1").output().unwrap().stdout);
    let coloured = coloured.unwrap();
    assert!(coloured.contains("\x1b[32mpositive") && !coloured.contains("\x1b[2J"));
}
