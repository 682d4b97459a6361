//! Watching and running the room.

use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use serde_json::json;

use super::guard::{Body, host};
use super::{Outcome, Refusal, Reply, Shared, done};
use crate::server::address::{join_url, qr_svg};
use crate::server::room::{Room, RulesEdit};

pub async fn teacher_events(server: Shared) -> Outcome<Response> {
    server.desk.run(Room::admit_teacher).await
}

pub async fn projector_events(server: Shared) -> Outcome<Response> {
    server.desk.run(|room| Ok(room.admit_projector())).await.map_err(Refusal::for_student)
}

pub async fn summary(server: Shared) -> Reply {
    server.desk.run(|room| Ok(Json(room.summary_view()))).await
}

pub async fn show(server: Shared) -> Reply {
    server.desk.run(|room| Ok(Json(room.room_view()))).await
}

pub async fn edit(server: Shared, Body(edit): Body<RulesEdit>) -> Reply {
    server.desk.run(|room| room.edit_rules(edit).map(|()| Json(room.room_view()))).await
}

pub async fn mute(server: Shared, method: Method, Path(author): Path<String>) -> Reply {
    server.desk.run(move |room| room.mute(&author, method == Method::PUT)).await.map(done)
}

pub async fn invitation(server: Shared, headers: HeaderMap) -> Reply {
    let code =
        server.desk.run(|room| Ok(room.code().to_owned())).await.map_err(Refusal::for_student)?;
    let address = server.address.base(host(&headers));
    let url = join_url(&address, &code);
    Ok(Json(json!({ "qr": qr_svg(&url), "url": url, "address": address, "code": code })))
}
