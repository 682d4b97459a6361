//! The compiled table: budgets, reading it back, and damage.

use classpulse_engine::sma::{Emotion, Lexicon, LexiconError};
use classpulse_quantize::lexicon::Entries;

use crate::{BUILTIN, Table, folding};

fn random_text(random: &mut fastrand::Rng) -> String {
    let pieces = [
        "不",
        "很",
        "好",
        "高兴",
        "困",
        "难过",
        "程",
        "哈",
        "但是",
        "死了",
        "，",
        "!",
        " ",
        "\n",
        "\0",
        "😭",
        ":)",
        "so",
        "o",
        "not",
        "good",
        "Ｇ",
        "é",
        "[",
        "233",
        "3",
        "\u{10FFFF}",
    ];
    (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn terms_are_in_order_and_add_up_to_the_score() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text = random_text(&mut random);
        let terms = BUILTIN.terms(&text);
        assert!(terms.is_sorted_by(|a, b| a.span.end <= b.span.start), "{text:?}");
        assert!(terms.iter().all(|term| text.get(term.span.clone()).is_some()), "{text:?}");
        for emotion in Emotion::ALL {
            let own = terms.iter().filter(|term| term.counts_as() == Some(emotion));
            let sum: u32 = own.map(|term| term.magnitude().0).sum();
            assert_eq!(BUILTIN.score(&text).get(emotion), sum as f32 / 1000.0, "{text:?}");
        }
    }
}

#[test]
fn a_table_gives_its_entries_back() {
    let again = Table::of(&Entries::from_table(&BUILTIN.0).unwrap());
    let mut random = fastrand::Rng::with_seed(2);
    let sources = include_str!("../../../models/lexicon/chinese.tsv").lines().map(str::to_owned);
    for text in sources.chain((0..500).map(|_| random_text(&mut random))) {
        assert_eq!(again.terms(&text), BUILTIN.terms(&text), "{text:?}");
    }
}

#[test]
fn a_budget_keeps_the_grammar_the_users_words_and_the_common_ones() {
    let mut entries = Entries::builtin();
    entries.add_tsv("麻瓜了\tsad\t0.4").unwrap();
    let small = Table(entries.compile(&folding(), Some(60_000)));
    assert!((55_000..=60_000).contains(&small.0.len()), "{} bytes", small.0.len());
    for (text, emotion) in [("不开心", "disappointed"), ("麻瓜了", "sad"), ("thanks", "love")]
    {
        assert_eq!(small.main(text), emotion, "{text}");
    }
    assert_eq!((BUILTIN.main("crestfallen"), small.main("crestfallen")), ("sad", "none"));
}

#[test]
fn the_first_layout_keeps_opening() {
    let table = Table(include_bytes!("version-1.sma").to_vec());
    assert_eq!(table.values("很不高兴! so sad"), [-1.3, 0.75]);
}

#[test]
fn other_bytes_are_refused() {
    assert_eq!(Lexicon::parse(b"SMA1").unwrap_err(), LexiconError::WrongSize);
    assert_eq!(Lexicon::parse(&BUILTIN.0[..5000]).unwrap_err(), LexiconError::WrongSize);
    assert_eq!(Lexicon::parse(&[0; 16]).unwrap_err(), LexiconError::UnknownVersion);
}

#[test]
fn a_damaged_table_still_gives_spans_of_the_text() {
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..40 {
        let mut damaged = Table(BUILTIN.0.clone());
        for _ in 0..round * round * 100 {
            damaged.0[random.usize(16..BUILTIN.0.len())] = random.u8(..);
        }
        for _ in 0..100 {
            let text = random_text(&mut random);
            assert!(damaged.words(&text).iter().all(|word| !word.is_empty()));
            assert!(damaged.score(&text).iter().all(|(_, sum)| sum.is_finite()));
        }
        if round == 39 {
            assert!(Entries::from_table(&damaged.0).is_err());
        }
    }
}

#[test]
fn long_texts_are_scored_to_their_end() {
    for filler in ["不", "好", "h", " ", "very ", "困难", "!"] {
        let text = filler.repeat(100_000) + "。气死我了";
        assert_eq!(BUILTIN.words(&text).last(), Some(&"气死我了"), "{filler}");
    }
}
