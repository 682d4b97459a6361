//! Joining, posting and the limits on both.

use classpulse::store::{LessonState, Store};
use serde_json::{Value, json};

use crate::support::Device;

fn note(ticket: &Value, id: impl ToString, text: &str) -> Value {
    json!({ "ticket": ticket, "id": id.to_string(), "text": text })
}

#[test]
fn joining_needs_the_code_a_lesson_an_open_room_and_a_seat() {
    let device = Device::new();
    let server = device.serve(&[]);
    let code = json!({ "code": server.get("/api/room")["code"] });
    let refusal = |body: &Value| server.stranger().refused("POST /api/join", body.clone());
    assert_eq!(refusal(&code), "no_lesson");
    server.start_lesson();
    assert_eq!(refusal(&json!({ "code": "x" })), "wrong_code");
    server.ok("PATCH /api/room", json!({ "seats": 1 }));
    let ticket = server.join();
    assert_eq!(refusal(&code), "full");
    server.ok("PATCH /api/room", json!({ "seats": 2, "locked": true }));
    assert_eq!(refusal(&code), "locked");
    server.ok("POST /api/say", note(&ticket, 1, "still here"));
    server.ok("POST /api/lessons/current/end", Value::Null);
    server.start_lesson();
    assert_eq!(server.refused("POST /api/say", note(&ticket, 2, "hello")), "no_seat");
}

#[test]
fn guessing_the_code_is_cut_short() {
    let device = Device::new();
    let server = device.serve(&[]);
    let guess = || server.refused("POST /api/join", json!({ "code": "x" }));
    assert!((0..600).any(|_| guess() == "too_many"));
}

#[test]
fn length_and_rate_are_limited_but_a_resend_always_succeeds() {
    let device = Device::new();
    let server = device.serve(&[]);
    server.start_lesson();
    let (ticket, other) = (server.join(), server.join());
    assert_eq!(server.refused("POST /api/say", note(&ticket, 0, &"字".repeat(201))), "too_long");
    let accepted = (0..50)
        .take_while(|id| server.call("POST /api/say", note(&ticket, id, "hi")).0 == 200)
        .count();
    assert!((5..50).contains(&accepted));
    server.ok("POST /api/say", note(&ticket, 0, "hi"));
    server.ok("POST /api/say", note(&other, 0, "hi"));
    assert_eq!(server.listed("text").len(), accepted + 1);
}

#[test]
fn pausing_and_muting_stop_posts() {
    let device = Device::new();
    let server = device.serve(&[]);
    server.start_lesson();
    let ticket = server.join();
    server.ok("PATCH /api/room", json!({ "paused": true }));
    assert_eq!(server.refused("POST /api/say", note(&ticket, 1, "hi")), "paused");
    server.ok("PATCH /api/room", json!({ "paused": false }));
    server.ok("POST /api/say", note(&ticket, 1, "hi"));
    let muted = format!("/api/room/muted/{}", server.listed("author")[0].as_str().unwrap());
    server.ok(&format!("PUT {muted}"), Value::Null);
    assert_eq!(server.refused("POST /api/say", note(&ticket, 2, "hi")), "muted");
    server.ok(&format!("DELETE {muted}"), Value::Null);
    server.ok("POST /api/say", note(&ticket, 2, "hi"));
}

#[test]
fn the_banner_counts_senders_not_taps() {
    let device = Device::new();
    let server = device.serve(&[]);
    server.start_lesson();
    let tap = |ticket: &Value, id: &str| {
        server.ok("POST /api/say", json!({ "ticket": ticket, "id": id, "tap": "lost" }))
    };
    let banner = || server.get("/api/summary")["banner"].clone();
    let loud = server.join();
    for id in ["1", "2", "3", "4"] {
        tap(&loud, id);
    }
    assert_eq!(banner()["state"], "too_few");
    tap(&server.join(), "1");
    tap(&server.join(), "1");
    assert_eq!(
        (&banner()["state"], &banner()["alert"]["senders"]),
        (&json!("confused"), &json!(3))
    );
}

#[test]
fn rejoining_late_does_not_raise_the_banner() {
    let device = Device::new();
    let store = Store::open(&device.path("class.db")).unwrap();
    let mut lesson = store.add_lesson("ten minutes in", LessonState::Running).unwrap();
    lesson.duration = 600.0;
    store.update_lesson(&mut lesson).unwrap();
    let server = device.serve(&[]);
    for _ in 0..5 {
        server.ok("POST /api/say", json!({ "ticket": server.join(), "id": "1", "tap": "lost" }));
    }
    let summary = server.get("/api/summary");
    assert_eq!((&summary["banner"]["state"], &summary["messages"]), (&json!("too_few"), &json!(5)));
}
