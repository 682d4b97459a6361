//! The shipped models, through the library.

use classpulse::Model;
use classpulse_engine::Bundle;
use classpulse_formats::{ReadOptions, read_all};
use std::path::Path;

#[test]
fn the_embedded_model_is_whole_and_within_its_size() {
    let model = Model::embedded();
    assert!(Bundle::parse(model.bytes()).is_ok());
    assert!(model.bytes().len() <= 8_000_000);
}

#[test]
fn every_shipped_model_passes_its_self_test_and_reads_plain_cases() {
    for name in ["classroom", "classroom-han", "classroom-tiny"] {
        let model = Model::open(format!("models/{name}.cpm")).unwrap();
        model.self_test().unwrap();
        let mut scorer = model.scorer();
        assert_eq!(scorer.score("老师讲得太好了").label(), "positive", "{name}");
        assert!(scorer.score("完全听不懂").signals().eq(["confused"]), "{name}");
    }
}

#[test]
fn the_hard_sentences_get_their_labels_and_signals() {
    let model = Model::embedded();
    let (mut scorer, mut wrong) = (model.scorer(), Vec::new());
    let options = ReadOptions::default();
    let (rows, _) = read_all(Path::new("tests/model/sentences.csv"), &options).unwrap();
    assert_eq!(rows.len(), 32);
    // An empty cell is not checked.
    for row in rows {
        let score = scorer.score(&row.text);
        let signals = score.signals().collect::<Vec<_>>().join(" ");
        let signals = if signals.is_empty() { "none" } else { &signals };
        if row.label.is_some_and(|label| label != score.label())
            || row.signals.is_some_and(|expected| !expected.is_empty() && expected != signals)
        {
            wrong.push(format!("{}: {}, {signals}", row.text, score.label()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_explanation_points_at_the_deciding_words() {
    let text = "今天第三节课的这个例子讲得太烂了";
    let explanation = Model::embedded().scorer().explain(text);
    let heaviest = explanation.spans.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
    assert!(heaviest.text.contains('烂'), "{explanation:?}");
    assert_eq!(text[heaviest.bytes.clone()], heaviest.text);
}

/// Users' bundles must keep opening: this file is never regenerated.
#[test]
fn a_bundle_of_format_1_gives_the_results_that_it_had() {
    let model = Model::open("tests/model/format-1.cpm").unwrap();
    model.self_test().unwrap();
    assert_eq!(model.scorer().score("哈哈哈").emotion(), Some(classpulse::Emotion::Happy));
}
