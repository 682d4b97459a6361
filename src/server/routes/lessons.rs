//! Lessons and their reports.

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;

use super::guard::Body;
use super::{Outcome, Refusal, Reply, Shared, done};
use crate::report::{self, Language};
use crate::store::{Lesson, Store};

type LessonReply = Outcome<Json<Lesson>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    title: Option<String>,
    date: Option<String>,
}

pub async fn list(server: Shared) -> Reply {
    let lessons = read_aside(&server, |store| {
        let with_count = |lesson| {
            let mut entry = json!(lesson);
            entry["messages"] = store.message_count(lesson)?.into();
            Ok(entry)
        };
        store.lessons()?.iter().map(with_count).collect()
    });
    lessons.await.map(Json)
}

pub async fn start(
    server: Shared,
    Body(Description { title, date }): Body<Description>,
) -> LessonReply {
    server.desk.run(|room| room.start_lesson(&title.unwrap_or_default(), date, 1.0)).await.map(Json)
}

pub async fn describe(
    server: Shared,
    name: Path<String>,
    Body(new): Body<Description>,
) -> LessonReply {
    server.desk.run(move |room| room.describe_lesson(&name, new.title, new.date)).await.map(Json)
}

pub async fn mark_section(
    server: Shared,
    name: Path<String>,
    Body(section): Body<Description>,
) -> LessonReply {
    let title = section.title.unwrap_or_default();
    server.desk.run(move |room| room.mark_section(&name, &title)).await.map(Json)
}

pub async fn end(server: Shared, name: Path<String>) -> LessonReply {
    server.desk.run(move |room| room.end_lesson(&name)).await.map(Json)
}

pub async fn show(server: Shared, name: Path<String>) -> LessonReply {
    server.desk.run(move |room| room.show_lesson(&name)).await.map(Json)
}

pub async fn delete(server: Shared, name: Path<String>) -> Reply {
    server.desk.run(move |room| room.delete_lesson(&name)).await.map(done)
}

#[derive(Deserialize)]
pub struct ReportQuery {
    #[serde(default)]
    language: Language,
}

pub async fn report(
    server: Shared,
    name: Path<String>,
    query: Query<ReportQuery>,
) -> Outcome<Response> {
    let lesson = server.desk.run(move |room| room.lesson(&name)).await?;
    let page =
        read_aside(&server, move |store| report::from_store(store, &[lesson], query.language));
    Ok(([(CONTENT_SECURITY_POLICY, classpulse_formats::page::POLICY)], Html(page.await?))
        .into_response())
}

/// Long reads take a thread and a connection of their own, so that the class does not wait.
async fn read_aside<T: Send + 'static>(
    server: &Shared,
    read: impl FnOnce(&Store) -> crate::store::Result<T> + Send + 'static,
) -> Outcome<T> {
    let path = server.database.clone();
    let task = tokio::task::spawn_blocking(move || read(&Store::open_read_only(&path)?));
    Ok(task.await.map_err(|_| Refusal::Unavailable)??)
}
