//! Joining and posting.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::{ConnectInfo, Query};
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;

use super::guard::Body;
use super::{Outcome, Refusal, Reply, Shared, done};
use crate::server::room::{Post, Tap};

#[derive(Deserialize)]
pub struct Join {
    code: String,
}

pub async fn join(
    server: Shared,
    peer: ConnectInfo<SocketAddr>,
    Body(Join { code }): Body<Join>,
) -> Reply {
    let seat = server
        .desk
        .run(move |room| room.join(&code, peer.ip()))
        .await
        .map_err(Refusal::for_student)?;
    Ok(Json(json!({ "ticket": seat.ticket, "author": seat.author })))
}

#[derive(Deserialize)]
pub struct Say {
    ticket: String,
    id: String,
    #[serde(default)]
    text: String,
    tap: Option<Tap>,
    #[serde(default)]
    language: String,
}

pub async fn say(server: Shared, Body(say): Body<Say>) -> Reply {
    let text = say.tap.map_or(say.text, |tap| tap.text(say.language == "zh").into());
    let post = Post { id: say.id, text, tap: say.tap, ..Post::default() };
    let receipt = server.desk.run(move |room| room.say(&say.ticket, post)).await;
    receipt.map(done).map_err(Refusal::for_student)
}

#[derive(Deserialize)]
pub struct Seat {
    #[serde(default)]
    ticket: String,
}

pub async fn events(server: Shared, seat: Query<Seat>) -> Outcome<Response> {
    server
        .desk
        .run(move |room| room.admit_student(&seat.ticket))
        .await
        .map_err(Refusal::for_student)
}
