//! YouTube live chat as yt-dlp saves it: a JSON object of actions on each line.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::moment::decimal;
use crate::sink::Sink;
use crate::text::Text;
use crate::{OwnedMessage, Result, Skip};

/// A deletion comes after the message that it removes, so messages are held to the end of the file.
#[derive(Default)]
struct Chat {
    /// With the sender's channel id.
    messages: Vec<(OwnedMessage, String)>,
    deleted: HashSet<String>,
    /// For each channel, the line at which all its messages so far were removed.
    banned: HashMap<String, u64>,
}

pub(crate) fn read(mut text: Text, sink: &mut Sink) -> Result<()> {
    let mut chat = Chat::default();
    while let Some((row, line)) = text.next_line()? {
        if line.trim().is_empty() {
            continue;
        }
        match serde_json::from_str::<Value>(line) {
            Ok(record) => chat.add(row, &record, sink),
            Err(error) => sink.damaged(row, super::json::describe(&error)),
        }
    }
    for (message, channel) in &chat.messages {
        let deleted = message.id.as_ref().is_some_and(|id| chat.deleted.contains(id))
            || chat.banned.get(channel).is_some_and(|line| *line >= message.row);
        if !(deleted && sink.withholds(Skip::Deleted)) {
            sink.emit(&mut message.as_message())?;
        }
    }
    Ok(())
}

impl Chat {
    fn add(&mut self, row: u64, record: &Value, sink: &mut Sink) {
        let replay = &record["replayChatItemAction"];
        // While a stream is live, yt-dlp puts the offset beside the actions' object.
        let offset = number(&replay["videoOffsetTimeMsec"])
            .or_else(|| number(&record["videoOffsetTimeMsec"]));
        let before = self.messages.len();
        let actions = replay["actions"].as_array().into_iter().flatten();
        for (kind, action) in actions.filter_map(Value::as_object).flatten() {
            match kind.as_str() {
                "markChatItemAsDeletedAction" | "removeChatItemAction" => {
                    self.deleted.extend(string(&action["targetItemId"]));
                }
                "markChatItemsByAuthorAsDeletedAction" | "removeChatItemByAuthorAction" => {
                    self.banned
                        .extend(string(&action["externalChannelId"]).map(|channel| (channel, row)));
                }
                "addChatItemAction" => self.add_item(row, offset, &action["item"]),
                "replaceChatItemAction" => self.add_item(row, offset, &action["replacementItem"]),
                _ => {}
            }
        }
        if self.messages.len() == before {
            sink.skip(Skip::NotAMessage);
        }
    }

    fn add_item(&mut self, row: u64, offset: Option<f64>, item: &Value) {
        let Some(item) =
            item.get("liveChatTextMessageRenderer").or(item.get("liveChatPaidMessageRenderer"))
        else {
            return;
        };
        let message = OwnedMessage {
            row,
            id: string(&item["id"]),
            time: offset.map(|milliseconds| milliseconds / 1e3),
            sent: number(&item["timestampUsec"]).map(|microseconds| microseconds / 1e6),
            author: string(&item["authorName"]["simpleText"]),
            text: item["message"]["runs"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(run_text)
                .collect(),
            ..OwnedMessage::default()
        };
        self.messages.push((message, string(&item["authorExternalChannelId"]).unwrap_or_default()));
    }
}

/// A standard emoji is its own id; a channel's emoji has only a `:name:`.
fn run_text(run: &Value) -> Option<&str> {
    let emoji = &run["emoji"];
    let standard = emoji["emojiId"].as_str().filter(|id| !id.is_ascii());
    run["text"].as_str().or(standard).or(emoji["shortcuts"][0].as_str())
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| decimal(value.as_str()?))
}
