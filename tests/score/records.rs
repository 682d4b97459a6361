use classpulse::Model;
use serde_json::{Value, json};

use crate::support::Device;

const CHAT: &str = "id,time,author,text,seat\n17,83.5,a1b2,太快了，完全没听懂,4\n\n\
                    18,,,\"=so \"\"boring\"\"\\\",=5\n";

fn score(arguments: &[&str]) -> String {
    let device = Device::new();
    device.write("chat.csv", CHAT);
    device.write(
        "more.jsonl",
        r#"{"text":"a","label":"x"}"#.to_owned() + "\n" + r#"{"text":"b","z":1}"#,
    );
    device.write("empty.txt", "\n");
    device.run(&[&["score"], arguments].concat())
}

fn records(arguments: &[&str]) -> Vec<Value> {
    score(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn records_hold_the_input_and_what_the_library_says() {
    let [first, second] = &records(&["chat.csv"])[..] else { panic!("two records") };
    let input = ["row", "id", "time", "author", "text"].map(|key| first[key].clone());
    assert_eq!(json!(input), json!([2, "17", 83.5, "a1b2", "太快了，完全没听懂"]));
    assert_eq!((&second["row"], &second["text"]), (&json!(4), &json!("=so \"boring\"\\")));
    assert!(["time", "author", "file", "columns"].iter().all(|key| second.get(key).is_none()));

    let model = Model::embedded();
    let mut scorer = model.scorer();
    for record in [first, second] {
        let score = scorer.score(record["text"].as_str().unwrap());
        let is_near = |written: &Value, value: f32| {
            (written.as_f64().unwrap() - f64::from(value)).abs() < 0.00051
        };
        assert_eq!(record["label"], score.label());
        assert_eq!(record["signals"], json!(score.signals().collect::<Vec<_>>()));
        assert_eq!(record["emotion"], score.emotion().map_or("none", |emotion| emotion.name()));
        assert!(score.scores().all(|(label, value)| is_near(&record["scores"][label], value)));
        assert!(score.emotions().all(|(it, value)| is_near(&record["emotions"][it.name()], value)));
    }
}

#[test]
fn csv_says_the_same_and_reads_back() {
    let device = Device::new();
    device.write("chat.csv", CHAT);
    assert_eq!(device.run(&["score", "chat.csv", "-o", "out.csv"]), "");
    let written = device.read("out.csv");
    let header = "\u{feff}row,id,time,author,text,label,score_negative,score_neutral,\
                  score_positive,signals,emotion,emotions\n";
    assert!(written.starts_with(&format!("{header}2,17,83.5,a1b2,太快了，完全没听懂,negative,0.")));
    assert!(written.contains("\n4,18,,,\"'=so \"\"boring\"\"\\\","));
    assert!(written.contains(",disappointed,disappointed="));
    let again = device.run(&["score", "out.csv"]).replace("\"row\":3", "\"row\":4");
    assert_eq!(again, score(&["chat.csv"]));
    assert_eq!(score(&["empty.txt", "--format", "csv"]), header);
}

#[test]
fn several_inputs_are_named_and_stay_in_order() {
    let records = records(&["more.jsonl", "chat.csv", "-t", "-_-", "-t", " "]);
    let places: Vec<_> = records.iter().map(|record| [&record["file"], &record["row"]]).collect();
    let expected = json!([
        ["--text", 1],
        ["more.jsonl", 1],
        ["more.jsonl", 2],
        ["chat.csv", 2],
        ["chat.csv", 4]
    ]);
    assert_eq!(json!(places), expected);
}

#[test]
fn other_columns_are_kept_under_their_own_names() {
    let kept = &records(&["chat.csv", "--keep-columns"])[0]["columns"];
    assert_eq!(*kept, json!({ "time": "83.5", "seat": "4" }));
    let csv = score(&["chat.csv", "more.jsonl", "--keep-columns", "--format", "csv"]);
    let endings =
        [",emotions,input_time,seat,input_label,z", ",83.5,4,,", ",,\"'=5\",,", ",,,x,", ",,,,1"];
    assert_eq!(csv.lines().count(), endings.len());
    for (line, ending) in csv.lines().zip(endings) {
        assert!(line.ends_with(ending), "{line}");
    }
}

#[test]
fn a_reply_and_its_quotation_are_marked() {
    let forum = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/tests/files/moodle-forum.csv");
    let reply = &records(&[forum])[1];
    assert_eq!((&reply["parent"], &reply["quoted"]), (&json!("1"), &json!(true)));
}

#[test]
fn explanations_point_into_the_text() {
    let text = "老师讲得非常好，很开心";
    let explanation = &records(&["--explain", "-t", text])[0]["explanation"];
    let span = &explanation["spans"][0];
    let [start, end] = ["start", "end"].map(|key| span[key].as_u64().unwrap() as usize);
    assert_eq!(span["text"], text.chars().take(end).skip(start).collect::<String>());
    assert!(explanation["emotion_words"].to_string().contains("开心"));
    for format in ["csv", "table"] {
        assert!(score(&["--explain", "-t", text, "--format", format]).contains("开心: happy"));
    }
}
