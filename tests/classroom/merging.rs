//! Collecting devices' files.

use classpulse::store::{Applied, Store};
use classpulse::sync::merge;
use serde_json::{Value, json};

use crate::support::Device;

fn collect(campus: &Device, devices: &[&Device]) -> Vec<Applied> {
    let store = Store::open(&campus.path("class.db")).unwrap();
    let applied =
        devices.iter().map(|device| merge(&store, &device.path("class.db")).unwrap()).collect();
    store.scrub().unwrap();
    applied
}

fn copy(from: &Device) -> Device {
    let device = Device::new();
    std::fs::copy(from.path("class.db"), device.path("class.db")).unwrap();
    device
}

#[test]
fn repeating_adds_nothing_and_edits_and_deletions_follow() {
    let (north, south, campus) = (Device::new(), Device::new(), Device::new());
    south.write("chat.txt", "a line from the south\n".repeat(4500));
    south.run(&["score", "chat.txt", "--db", "class.db"]);
    let server = north.serve(&[]);
    let sequences = ["first", "doomed"].map(|text| server.relay(text, "a", text));
    server.ok("POST /api/lessons/current/end", Value::Null);
    let backup = copy(&north);

    collect(&campus, &[&north, &south]);
    assert_eq!(campus.export(), [north.export(), south.export()].concat());
    assert_eq!(collect(&campus, &[&north, &south, &campus]), [Applied::default(); 3]);

    for sequence in sequences.into_iter().rev().chain(sequences) {
        server.edit(
            sequence,
            json!({ "label": if sequence == 1 { "positive" } else { "negative" } }),
        );
        assert_eq!(
            collect(&campus, &[&north, &backup])
                .iter()
                .map(|applied| applied.messages)
                .sum::<usize>(),
            1
        );
        assert_eq!(campus.export()[..2], north.export());
    }

    server.ok("DELETE /api/lessons/current", Value::Null);
    collect(&campus, &[&north, &backup]);
    assert!(campus.export() == south.export() && !campus.holds("doomed"));
}

#[test]
fn cards_written_from_one_image_lose_nothing() {
    let (image, campus) = (Device::new(), Device::new());
    let server = image.serve(&[]);
    server.relay("shared", "a", "a test before the card was copied");
    server.stop();
    let clones = [copy(&image), copy(&image)];
    for round in 0..2 {
        for (clone, count) in clones.iter().zip([5, 2]) {
            let server = clone.serve(&[]);
            (0..count)
                .for_each(|id| _ = server.relay(&format!("{round}-{count}-{id}"), "a", "hello"));
        }
        collect(&campus, &[&clones[0], &clones[1]]);
        assert_eq!(campus.export().len(), 1 + 7 * (round + 1));
    }
}

#[test]
fn a_batch_after_a_gap_is_refused() {
    let (device, campus) = (Device::new(), Device::new());
    device.run(&["score", "-t", "one", "-t", "two", "--db", "class.db"]);
    let [source, target] =
        [&device, &campus].map(|device| Store::open(&device.path("class.db")).unwrap());
    let lesson = &source.lessons().unwrap()[0];
    let first = source.changes(lesson, Default::default(), 1).unwrap();
    let second = source.changes(lesson, first.end(), 1).unwrap();
    let stored = [&second, &first, &second]
        .map(|batch| target.apply(batch, &mut Applied::default()).unwrap());
    assert_eq!(stored, [false, true, true]);
    assert_eq!(campus.export(), device.export());
}
