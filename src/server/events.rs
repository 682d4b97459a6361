//! Server-sent events. Each is encoded once, however many pages listen.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use tokio::sync::broadcast;

/// A page that falls this many events behind is cut off. It then connects again and starts afresh.
const BACKLOG: usize = 128;
/// Lets a page tell a quiet room from a dead connection.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub fn event(name: &str, data: &impl Serialize) -> Bytes {
    let data = serde_json::to_string(data).unwrap_or_default();
    format!("event: {name}\ndata: {data}\n\n").into()
}

/// The pages of one kind. Sending never waits for any of them.
pub struct Audience(broadcast::Sender<Bytes>);

impl Default for Audience {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Audience {
    pub fn is_present(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub fn send(&self, event: Bytes) {
        let _ = self.0.send(event);
    }

    /// A stream of the `opening` events, and then of all that is sent.
    pub fn admit(&self, opening: Vec<Bytes>) -> Response {
        let later = stream::unfold(self.0.subscribe(), |mut events| async move {
            match tokio::time::timeout(HEARTBEAT, events.recv()).await {
                Ok(received) => received.ok().map(|event| (event, events)),
                Err(_) => Some((event("heartbeat", &()), events)),
            }
        });
        respond(stream::iter(opening).chain(later))
    }
}

fn respond(events: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let body = Body::from_stream(events.map(Ok::<_, Infallible>));
    ([(CONTENT_TYPE, "text/event-stream")], [("x-accel-buffering", "no")], body).into_response()
}
