//! The paper's equations, worked by hand on a lexicon with round numbers.

use std::sync::LazyLock;

use classpulse_engine::sma::Emotion::{Angry, Disappointed, Happy};
use classpulse_quantize::lexicon::Entries;

use crate::Table;

const WORDS: &str = "word\temotion\tintensity\trole\tweight
interesting\thappy\t0.6
good\thappy\t0.4
boring\tdisappointed\t0.5
高兴\thappy\t0.8
生气\tangry\t0.8
好\thappy\t0.2\t\t1.5
bittersweet\thappy\t0.3
bittersweet\tsad\t0.5
哈哈\thappy\t0.7\tinterjection
:)\thappy\t0.4\temoticon
😭\tsad\t0.7\temoticon
<3\tlove\t0.7\temoticon";

static SMALL: LazyLock<Table> = LazyLock::new(|| {
    let mut entries = Entries::default();
    entries.add_tsv(include_str!("../../../models/lexicon/grammar.tsv")).unwrap();
    entries.add_tsv(WORDS).unwrap();
    Table::of(&entries)
});

#[track_caller]
fn check(cases: &[(&str, &[f32])]) {
    for (text, values) in cases {
        assert_eq!(SMALL.values(text), *values, "{text}");
    }
}

#[test]
fn degree_adverbs_multiply() {
    check(&[
        ("It is interesting", &[0.6]),
        ("It is very interesting", &[0.9]),
        ("It is a little interesting", &[0.3]),
        ("really very interesting", &[1.35]),
        ("高兴极了", &[1.44]),
        ("好生气", &[1.2]),
        ("好", &[0.2]),
        ("very very very very very very interesting", &[2.4]),
    ]);
}

#[test]
fn each_negator_turns_the_sign() {
    check(&[
        ("不高兴", &[-0.8]),
        ("很不高兴", &[-1.2]),
        ("不太高兴", &[-0.56]),
        ("不是不高兴", &[0.8]),
        ("not not interesting", &[0.6]),
        ("it isn’t good at all", &[-0.6]),
    ]);
}

#[test]
fn a_negated_positive_is_disappointed_and_a_negated_negative_is_nothing() {
    assert_eq!(SMALL.score("不高兴").iter().collect::<Vec<_>>(), [(Disappointed, 0.8)]);
    assert_eq!(SMALL.score("不生气").iter().count(), 0);
    assert_eq!(SMALL.main("不生气"), "none");
}

#[test]
fn modifiers_stay_in_their_clause_and_with_their_word() {
    check(&[
        ("不，高兴", &[0.8]),
        ("不 高兴", &[0.8]),
        ("not\ngood", &[0.4]),
        ("没带课本的同学高兴", &[0.8]),
        ("昨天不高兴今天高兴", &[-0.8, 0.8]),
        ("good then not good", &[0.4, -0.4]),
        ("very good and interesting", &[0.6, 0.6]),
    ]);
}

#[test]
fn an_adversative_weighs_the_rest_of_its_sentence() {
    check(&[("good but boring, boring. boring", &[0.4, 0.75, 0.75, 0.5])]);
    assert_eq!(SMALL.main("高兴但是生气"), "angry");
    assert_eq!(SMALL.main("生气但是高兴"), "happy");
}

#[test]
fn marks_and_emoticons_push_in_the_words_own_direction() {
    check(&[
        ("good!", &[0.5]),
        ("not good!", &[-0.5]),
        ("good!!!!!!!!", &[0.7]),
        ("boring, good!", &[0.5, 0.5]),
        ("good :)", &[0.45, 0.4]),
        ("not good :)", &[-0.45, 0.4]),
        ("good! :)", &[0.55, 0.5]),
    ]);
}

#[test]
fn the_whole_equation_prints_as_it_is_computed() {
    // 0.6 × 1.5 × −1 × 1.5 − 0.2 − 0.05
    let terms = SMALL.terms("but not very interesting :)!!");
    assert_eq!(terms[0].span, 13..24);
    assert_eq!(
        terms[0].to_string(),
        "happy 0.6 × 1.5 degree × 1.5 adversative × -1 negation - 0.2 punctuation - 0.05 emoticon \
         = -1.6 → disappointed"
    );
}

#[test]
fn the_vector_sums_the_sentences() {
    let emotions = SMALL.score("很高兴。有点生气。高兴！");
    assert_eq!(emotions.iter().collect::<Vec<_>>(), [(Happy, 2.1), (Angry, 0.4)]);
    check(&[("bittersweet", &[0.3, 0.5])]);
}

#[test]
fn emoticons_and_interjections_are_never_negated() {
    check(&[("no homework today :)", &[0.4]), ("no :)", &[0.4]), ("不哈哈", &[0.7])]);
}

#[test]
fn repeats_are_capped() {
    assert_eq!(SMALL.score("😭 😭"), SMALL.score("😭😭"));
    assert_eq!(SMALL.values(&"😭".repeat(500)), [0.7; 3]);
    assert_eq!(SMALL.values(&"生气".repeat(500)), [0.8; 3]);
    assert_eq!(SMALL.values("哈哈哈哈哈哈哈"), [0.7]);
}

#[test]
fn spelt_words_match_whole_and_may_be_drawn_out() {
    check(&[
        ("goods", &[]),
        ("nogood", &[]),
        ("goodd", &[]),
        ("sooo goooood", &[0.6]),
        ("ＧＯＯＤ", &[0.4]),
        ("这课good啊", &[0.4]),
        ("i<3", &[]),
        ("it <3", &[0.7]),
    ]);
}
