//! What users expect of the lexicon that ships.

use classpulse_engine::sma::Emotion::{self, *};

use crate::BUILTIN;

#[test]
fn plain_messages_get_their_emotion() {
    let cases: [(&str, &[&str]); 9] = [
        (
            "happy",
            &["我今天很高兴", "好開心", "哈哈哈哈哈哈哈", "23333333", "so glad", "[笑哭]", "😂"],
        ),
        ("love", &["谢谢老师", "我喜欢这门课", "thank you💗💓💗💓", "I love this", "[爱心]"]),
        ("proud", &["我为你们骄傲", "so proud of myself"]),
        ("surprised", &["太震惊了", "卧槽", "wow", "😲"]),
        ("sad", &["好难过", "我太难过了", "😭😭😭", "呜呜呜呜", "I am sad", ":(", "[大哭]"]),
        ("disappointed", &["我今天不高兴", "有点失望", "太无聊了", "so boring", "I am not happy"]),
        ("angry", &["气死我了", "有点生气", "I hate this", "😡"]),
        ("scared", &["我好害怕", "有点紧张", "I'm worried about the exam"]),
        (
            "none",
            &[
                "",
                "打卡第三天",
                "一点也不无聊",
                "我不害怕",
                "not bad at all",
                "垃圾回收",
                "标准差是多少",
            ],
        ),
    ];
    for (emotion, texts) in cases {
        for text in texts {
            assert_eq!(BUILTIN.main(text), emotion, "{text}: {:?}", BUILTIN.terms(text));
        }
    }
}

#[test]
fn degree_adverbs_keep_their_order() {
    let chinese = [
        ("生气", Angry),
        ("开心", Happy),
        ("喜欢", Love),
        ("失望", Disappointed),
        ("难过", Sad),
        ("紧张", Scared),
        ("无聊", Disappointed),
    ];
    for (word, emotion) in chinese {
        assert_rising(emotion, ["有点", "", "很", "非常"].map(|adverb| format!("{adverb}{word}")));
    }
    for (word, emotion) in [("angry", Angry), ("interesting", Happy), ("boring", Disappointed)] {
        let adverbs = ["a little", "", "very", "extremely"];
        assert_rising(emotion, adverbs.map(|adverb| format!("{adverb} {word}")));
    }
    assert_rising(Disappointed, ["so boring", "so boring!!!!"].map(String::from));
}

fn assert_rising<const COUNT: usize>(emotion: Emotion, texts: [String; COUNT]) {
    let sums = texts.each_ref().map(|text| BUILTIN.score(text).get(emotion));
    assert!(sums[0] > 0.0 && sums.is_sorted_by(|a, b| a < b), "{texts:?}: {sums:?}");
}

#[test]
fn no_match_crosses_a_word_boundary() {
    let cases = [
        ("困难过程", "难过"),
        ("提高兴趣", "高兴"),
        ("学生气质", "生气"),
        ("打开心扉", "开心"),
        ("产生气体", "生气"),
        ("计算误差", "差"),
    ];
    for (text, word) in cases {
        assert!(!BUILTIN.words(text).contains(&word), "{text}");
    }
    for (text, word) in [("真的太难过了", "难过"), ("我很高兴", "高兴"), ("老师生气了", "生气")]
    {
        assert_eq!(BUILTIN.words(text), [word]);
    }
}

#[test]
fn a_negators_character_inside_a_word_negates_nothing() {
    for text in
        ["无语生气", "不错开心", "特别开心", "非常开心", "未来开心", "不得不佩服", "不但开心"]
    {
        let terms = BUILTIN.terms(text);
        assert!(!terms.is_empty() && terms.iter().all(|term| !term.negated), "{text}: {terms:?}");
    }
}

#[test]
fn emoji_count_with_or_without_spaces() {
    assert_eq!(BUILTIN.score("thanks😭😭"), BUILTIN.score("thanks 😭 😭"));
    assert_eq!(BUILTIN.main("no homework today :)"), "happy");
    assert_eq!(BUILTIN.main("❤️"), "love");
}

#[test]
fn each_language_has_thousands_of_entries() {
    assert!(include_str!("../../../models/lexicon/chinese.tsv").lines().count() > 3000);
    assert!(include_str!("../../../models/lexicon/english.tsv").lines().count() > 2000);
    assert!(BUILTIN.0.len() < 600_000, "{} bytes", BUILTIN.0.len());
}
