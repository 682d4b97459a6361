//! Every route, grouped by who may use it (docs/http-api.md).

mod lessons;
mod messages;
mod pages;
mod room;
mod session;
mod students;

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::routing::{get, patch, post, put};
use axum::{Json, Router};
use serde_json::Value;

use super::refusal::{Outcome, Refusal};
use super::{Server, guard};

type Shared = axum::extract::State<Arc<Server>>;
type Reply = Outcome<Json<Value>>;

pub fn router(server: Arc<Server>) -> Router {
    let teacher = Router::new()
        .route("/api/messages", get(messages::list).post(messages::relay))
        .route("/api/events", get(room::teacher_events))
        .route("/api/summary", get(room::summary))
        .route("/api/room", get(room::show).patch(room::edit))
        .route("/api/room/muted/{author}", put(room::mute).delete(room::mute))
        .route("/api/links", post(session::links))
        .route("/api/lessons", get(lessons::list).post(lessons::start))
        .route("/api/lessons/{lesson}", patch(lessons::describe).delete(lessons::delete))
        .route("/api/lessons/{lesson}/end", post(lessons::end))
        .route("/api/lessons/{lesson}/sections", post(lessons::mark_section))
        .route("/api/lessons/{lesson}/show", post(lessons::show))
        .route("/api/lessons/{lesson}/report", get(lessons::report))
        .route("/api/lessons/{lesson}/feed/{before}", get(messages::older_feed))
        .route("/api/lessons/{lesson}/messages/{sequence}", patch(messages::edit))
        .route("/api/lessons/{lesson}/messages/{sequence}/answer", post(messages::answer))
        .route_layer(from_fn_with_state(server.clone(), guard::teacher));
    let projector = Router::new()
        .route("/projector", get(pages::projector))
        .route("/api/projector", get(room::projector_events))
        .route("/api/invitation", get(room::invitation))
        .route_layer(from_fn_with_state(server.clone(), guard::projector));
    let anyone = Router::new()
        .route("/", get(pages::student))
        .route("/assets/{name}", get(pages::asset))
        .route("/api/join", post(students::join))
        .route("/api/say", post(students::say))
        .route("/api/seat", get(students::events))
        .route("/teacher", get(pages::teacher))
        .route("/enter/{key}", get(session::enter))
        .route("/api/session", post(session::sign_in).delete(session::sign_out));
    (anyone.merge(projector).merge(teacher))
        .fallback(async || Refusal::NotFound("page"))
        .layer(from_fn_with_state(server.clone(), guard::same_site))
        .with_state(server)
}

/// The reply to a request that has nothing else to say.
fn done<T>(_: T) -> Json<Value> {
    Json(serde_json::json!({ "ok": true }))
}
