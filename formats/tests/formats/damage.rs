use classpulse_formats::ReadOptions;

use crate::support::{fixture_bytes, fixture_path, try_read};

fn samples() -> Vec<(String, Vec<u8>)> {
    let entries = std::fs::read_dir(fixture_path("")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut samples: Vec<_> = names.map(|name| (name.clone(), fixture_bytes(&name))).collect();
    samples.push(("a.pb".into(), crate::bilibili::protobuf_record(9, 1, "懂了").repeat(3)));
    samples.push(("a.json".into(), crate::youtube::live_chat().into()));
    samples.push(("b.json".into(), r#"{"a":[{"text":"好\n","time":"1:02"},"b"]}"#.into()));
    samples.sort();
    samples
}

/// `DAMAGE_ROUNDS` makes it search longer.
#[test]
fn any_damage_gives_sound_messages_or_an_error_that_names_the_file() {
    const MARKS: [&str; 16] = [
        "\"", "\n", "\t", ",", ":", "<", ">", "[", "{", "\\", "：", "好", "\u{a0}", "0", " ", "\0",
    ];
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    let options = ReadOptions { keep_columns: true, ..ReadOptions::default() };
    let mut random = fastrand::Rng::with_seed(1);
    for (name, sample) in samples() {
        for _ in 0..rounds {
            let mut bytes = sample.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..=bytes.len());
                match random.u8(..8) {
                    0 => bytes.truncate(at),
                    1 => drop(bytes.drain(at..bytes.len().min(at + 4))),
                    2..5 if at < bytes.len() => bytes[at] = random.u8(..),
                    _ => drop(bytes.splice(at..at, random.choice(MARKS).unwrap().bytes())),
                }
            }
            match try_read(&name, &bytes, &options) {
                Err(error) => assert!(error.to_string().contains(&name)),
                Ok(read) => {
                    assert_eq!(read.summary.messages, read.messages.len() as u64);
                    for message in read.messages {
                        assert!(
                            !message.text.is_empty() && message.time.is_none_or(f64::is_finite)
                        );
                    }
                }
            }
        }
    }
}
