use classpulse_formats::Skip;
use serde_json::{Value, json};

use crate::support::read;

fn line(action: Value) -> String {
    let replay = json!({ "actions": [action], "videoOffsetTimeMsec": "83500" });
    json!({ "replayChatItemAction": replay }).to_string() + "\n"
}

fn message(id: &str, author: &str, runs: Value) -> String {
    line(json!({ "addChatItemAction": { "item": { "liveChatTextMessageRenderer": {
        "id": id,
        "message": { "runs": runs },
        "authorName": { "simpleText": author },
        "authorExternalChannelId": format!("UC{author}"),
        "timestampUsec": "1700000000000000",
    } } } }))
}

pub fn live_chat() -> String {
    let emoji = json!({ "emoji": { "emojiId": "👍", "shortcuts": [":+1:"] } });
    let custom = json!({ "emoji": { "emojiId": "UCx/abc", "shortcuts": [":yt:"] } });
    [
        line(json!({ "addChatItemAction": { "item": { "liveChatMembershipItemRenderer": {} } } })),
        message("a", "Ann", json!([{ "text": "clear now " }, emoji, custom])),
        message("b", "Ann", json!([{ "text": "taken back" }])),
        message("c", "Bo", json!([{ "text": "spam" }])),
        "{\"replayChatItemAction\":\n".into(),
        line(json!({ "markChatItemAsDeletedAction": { "targetItemId": "b" } })),
        line(json!({ "removeChatItemByAuthorAction": { "externalChannelId": "UCBo" } })),
    ]
    .concat()
}

#[test]
fn live_chat_keeps_emoji_and_drops_what_was_deleted_later() {
    let read = read("video.live_chat.json", live_chat());
    assert_eq!(read.texts(), ["clear now 👍:yt:"]);
    assert_eq!((read.times(), read.authors()), (vec![83.5], vec![Some("Ann")]));
    assert_eq!(read.summary.skipped(Skip::Deleted), 2);
    assert_eq!(read.summary.rows_read(), 7);
    read.assert_warns("line 5: it is no valid JSON");
}
