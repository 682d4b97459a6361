//! Moves each word's intensity from its prior toward what the labels say.
//!
//! A message's sums are linear in the intensities, so this is logistic regression: a softmax over
//! the sums that are present and the threshold, which stands for "none".

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use classpulse_engine::Folding;
use classpulse_engine::sma::{Emotions, Lexicon, Term};

use crate::{Labelled, SOURCES};

pub const FILES: [&str; 3] = ["chinese.tsv", "english.tsv", "symbols.tsv"];
/// The columns of those files.
const WORD: usize = 0;
const INTENSITY: usize = 2;
const PRIOR: usize = 3;
const COUNT: usize = 4;

const TEMPERATURE: f64 = 0.2;
/// How hard an intensity is pulled back to its prior.
const PRIOR_STRENGTH: f64 = 25.0;
/// F1 gains from a guess that is right a third of the time, so a missed emotion costs more.
const EMOTION_WEIGHT: f64 = 2.5;
const STEPS: usize = 150;
/// A word with this prior names its emotion outright (生气, happy). It stays strong enough to be
/// the main emotion after "a little".
const PLAIN_PRIOR: f64 = 0.8;
const PLAIN_FLOOR: f64 = 0.6;
/// Any other word keeps this share of its prior, however seldom the labels bear it out.
const KEPT_SHARE: f64 = 1.0 / 3.0;

/// A term as `intensity of word × factor + offset`, added to `class`.
struct Feature {
    word: usize,
    class: usize,
    factor: f64,
    offset: f64,
}

/// The class after the eight emotions.
const NONE: usize = 8;

pub fn rewrite_sources<'a>(
    lexicon: Lexicon,
    folding: &Folding,
    train: impl Iterator<Item = &'a Labelled>,
    unlabelled: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let folder = Path::new(SOURCES);
    let mut sources = Vec::new();
    for file in FILES {
        let cells = |line: &str| line.split('\t').map(str::to_owned).collect::<Vec<_>>();
        sources.push(fs::read_to_string(folder.join(file))?.lines().map(cells).collect::<Vec<_>>());
    }
    let mut rows: Vec<_> = sources.iter_mut().flat_map(|source| &mut source[1..]).collect();
    let priors = rows.iter().map(|row| row[PRIOR].parse().with_context(|| row[WORD].clone()));
    let priors: Vec<f64> = priors.collect::<Result<_>>()?;
    let index = Index::new(rows.iter().map(|row| row[WORD].as_str()), folding);

    let mut counts = vec![0; rows.len()];
    for text in unlabelled {
        index.visit(lexicon, text, |word, _| counts[word] += 1);
    }
    let messages = train.map(|row| {
        let mut features = Vec::new();
        index.visit(lexicon, &row.text, |word, term| features.extend(feature(word, term)));
        (features, row.emotion.map_or(NONE, |emotion| emotion as usize))
    });
    let intensities = descend(&messages.collect::<Vec<_>>(), &priors);

    for ((row, intensity), count) in rows.iter_mut().zip(intensities).zip(counts) {
        (row[INTENSITY], row[COUNT]) = (format!("{intensity:.2}"), count.to_string());
    }
    for (file, source) in FILES.into_iter().zip(sources) {
        let lines: String = source.iter().map(|row| row.join("\t") + "\n").collect();
        fs::write(folder.join(file), lines)?;
    }
    Ok(())
}

fn feature(word: usize, term: &Term) -> Option<Feature> {
    Some(Feature {
        word,
        class: term.counts_as()? as usize,
        factor: f64::from(term.degree.to_f32() * term.adversative.to_f32()),
        offset: f64::from(term.punctuation.to_f32() + term.emoticon.to_f32()),
    })
}

/// Gradient descent, with each word's step scaled by a bound on its curvature.
fn descend(messages: &[(Vec<Feature>, usize)], priors: &[f64]) -> Vec<f64> {
    let mut intensities = priors.to_vec();
    for _ in 0..STEPS {
        let pulls =
            intensities.iter().zip(priors).map(|(now, prior)| PRIOR_STRENGTH * (now - prior));
        let mut gradients: Vec<f64> = pulls.collect();
        let mut curvatures = vec![PRIOR_STRENGTH; priors.len()];
        for (features, label) in messages {
            let shares = softmax(features, &intensities);
            // If no word has the right emotion, the best that can be done is to claim none.
            let target = if shares[*label] > 0.0 { *label } else { NONE };
            let weight = if target == NONE { 1.0 } else { EMOTION_WEIGHT };
            for &Feature { word, class, factor, .. } in features {
                let slope = factor / TEMPERATURE;
                gradients[word] += weight * slope * (shares[class] - f64::from(class == target));
                curvatures[word] += weight * slope * slope / 2.0;
            }
        }
        for (word, intensity) in intensities.iter_mut().enumerate() {
            let floor =
                if priors[word] >= PLAIN_PRIOR { PLAIN_FLOOR } else { priors[word] * KEPT_SHARE };
            *intensity = (*intensity - gradients[word] / curvatures[word]).clamp(floor, 1.0);
        }
    }
    intensities
}

fn softmax(features: &[Feature], intensities: &[f64]) -> [f64; 9] {
    let mut sums = [None; 9];
    sums[NONE] = Some(f64::from(Emotions::THRESHOLD.to_f32()));
    for feature in features {
        *sums[feature.class].get_or_insert(0.0) +=
            intensities[feature.word] * feature.factor + feature.offset;
    }
    let greatest = sums.into_iter().flatten().fold(0.0, f64::max);
    let shares = sums.map(|sum| sum.map_or(0.0, |sum| ((sum - greatest) / TEMPERATURE).exp()));
    let total: f64 = shares.iter().sum();
    shares.map(|share| share / total)
}

/// Finds the source row of the text that a term covers.
struct Index<'a> {
    folding: &'a Folding<'a>,
    rows: HashMap<Vec<char>, usize>,
}

impl<'a> Index<'a> {
    fn new<'w>(words: impl Iterator<Item = &'w str>, folding: &'a Folding<'a>) -> Self {
        let folded = words.map(|word| word.chars().map(|c| folding.fold(c)).collect());
        Self { folding, rows: folded.zip(0..).collect() }
    }

    fn visit(&self, lexicon: Lexicon, text: &str, mut visit: impl FnMut(usize, &Term)) {
        lexicon.explain(text, self.folding, |term| {
            if let Some(row) = self.find(&text[term.span.clone()]) {
                visit(row, term);
            }
        });
    }

    /// A drawn-out word (哈哈哈哈哈哈) loses repeats until it is listed.
    fn find(&self, word: &str) -> Option<usize> {
        let mut characters: Vec<char> = word.chars().map(|c| self.folding.fold(c)).collect();
        while !self.rows.contains_key(&characters) {
            let repeat = characters.windows(2).rposition(|pair| pair[0] == pair[1])?;
            characters.remove(repeat);
        }
        Some(self.rows[&characters])
    }
}
