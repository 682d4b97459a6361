//! Lists of word, emotion and intensity: ours, a user's, and NRC's, which has the same shape.

use anyhow::{Context, Result, bail};
use classpulse_engine::sma::Emotion::{self, *};
use classpulse_engine::sma::table::Role;

use super::entry::{Entry, Row, check_word, hundredths, number};

const DEFAULT_INTENSITY: f32 = 0.7;

/// Each role's name and default weight.
const ROLES: [(&str, Role, f32); 10] = [
    ("interjection", Role::Interjection, 0.0),
    ("emoticon", Role::Emoticon, 0.0),
    ("degree", Role::Degree, 1.5),
    ("degree-after", Role::DegreeAfter, 1.5),
    ("negator", Role::Negator, 1.0),
    ("adversative", Role::Adversative, 1.5),
    ("pause", Role::Pause, 0.0),
    ("stop", Role::Stop, 0.0),
    ("ordinary", Role::Ordinary, 0.0),
    ("none", Role::Ordinary, 0.0),
];

/// By [`Emotion::ALL`].
const CHINESE_NAMES: [&[&str]; 8] = [
    &["开心", "高兴", "快乐"],
    &["喜爱", "喜欢", "爱"],
    &["自豪", "骄傲"],
    &["惊讶", "惊奇"],
    &["难过", "悲伤", "伤心"],
    &["失望"],
    &["生气", "愤怒"],
    &["害怕", "恐惧"],
];

/// NRC's emotions, ours, and the share of the score that carries over. Trust and anticipation
/// are given to many words that express no feeling (school, tomorrow), so they count half.
const NRC: [(&str, Emotion, f32); 8] = [
    ("joy", Happy, 1.0),
    ("anticipation", Happy, 0.5),
    ("trust", Love, 0.5),
    ("surprise", Surprised, 1.0),
    ("sadness", Sad, 1.0),
    ("anger", Angry, 1.0),
    ("disgust", Angry, 1.0),
    ("fear", Scared, 1.0),
];

#[derive(Clone, Copy)]
struct Columns {
    word: usize,
    emotion: Option<usize>,
    intensity: Option<usize>,
    role: Option<usize>,
    weight: Option<usize>,
    count: Option<usize>,
}

impl Columns {
    const UNNAMED: Self = Self {
        word: 0,
        emotion: Some(1),
        intensity: Some(2),
        role: None,
        weight: None,
        count: None,
    };

    fn named_by(header: &Row) -> Option<Self> {
        let intensity = ["intensity", "score", "emotion-intensity-score", "强度"];
        let columns = Self {
            word: header.column(&[
                "word",
                "term",
                "phrase",
                "english word",
                "词",
                "词语",
                "词汇",
            ])?,
            emotion: header.column(&["emotion", "affectdimension", "情绪", "情感"]),
            intensity: header.column(&intensity),
            role: header.column(&["role"]),
            weight: header.column(&["weight"]),
            count: header.column(&["count"]),
        };
        columns.emotion.or(columns.role).map(|_| columns)
    }
}

/// Whether the rows have our header, or most of them more than a word and a number.
pub fn fits(rows: &[Row]) -> bool {
    let rows = split_typed(rows);
    rows.iter().any(|row| Columns::named_by(row).is_some())
        || rows.iter().filter(|row| row.without_numbers().len() > 1).count() * 2 >= rows.len()
}

/// Splits the rows that were typed with spaces or Chinese commas between their cells.
fn split_typed(rows: &[Row]) -> Vec<Row> {
    let split = |row: &Row| {
        let [line] = &row.cells[..] else { return None };
        let parts: Vec<_> = line.split([' ', '，', '、']).filter(|part| !part.is_empty()).collect();
        let is_kind = |part: &&str| named_emotion(part).is_some() || named_role(part).is_some();
        match parts.iter().rposition(is_kind).filter(|&kind| kind > 0) {
            Some(kind) => {
                Row::new(row.line, [&[&*parts[..kind].join(" ")], &parts[kind..]].concat())
            }
            None => Row::new(row.line, parts).filter(|header| Columns::named_by(header).is_some()),
        }
    };
    rows.iter().map(|row| split(row).unwrap_or_else(|| row.clone())).collect()
}

pub fn parse(rows: &[Row]) -> Result<Vec<Entry>> {
    let rows = &split_typed(rows)[..];
    let header = rows.iter().enumerate().find_map(|(at, row)| Some((at, Columns::named_by(row)?)));
    let (rows, columns) =
        header.map_or((rows, Columns::UNNAMED), |(at, columns)| (&rows[at + 1..], columns));
    let is_nrc = rows.iter().all(|row| row.cell(columns.emotion).and_then(nrc_emotion).is_some());
    let parse = |row: &Row| {
        let entry = parse_row(row, columns).with_context(|| format!("line {}", row.line))?;
        Ok(Entry { yields: is_nrc, ..entry })
    };
    rows.iter().map(parse).collect()
}

fn parse_row(row: &Row, columns: Columns) -> Result<Entry> {
    let word = check_word(row.cell(Some(columns.word)).unwrap_or_default())?;
    let (mut emotion, mut intensity) = (row.cell(columns.emotion), row.cell(columns.intensity));
    let (mut role, mut weight) = (row.cell(columns.role), row.cell(columns.weight));
    // Three columns are enough for a modifier too: `巨, degree, 1.8`.
    if role.is_none() && emotion.and_then(named_role).is_some() {
        (role, weight) = (emotion.take(), weight.or(intensity.take()));
    }
    let (role, default_weight) = match role {
        Some(name) => named_role(name).with_context(|| {
            format!("{name:?} is not a role: use {}", ROLES.map(|(name, ..)| name).join(", "))
        })?,
        None => (Role::Feeling, 0.0),
    };
    let mut entry = Entry::new(word, role);
    if matches!(role, Role::Feeling | Role::Interjection | Role::Emoticon) {
        let Some((emotion, share)) = emotion.and_then(named_emotion) else {
            bail!(
                "{word:?} has the emotion {:?}: use {} or none",
                emotion.unwrap_or_default(),
                Emotion::ALL.map(Emotion::name).join(", ")
            );
        };
        let intensity = intensity.or(weight.take_if(|_| columns.intensity.is_none()));
        let intensity = intensity.map(|cell| number(cell, "intensity", 0.0..=1.0)).transpose()?;
        let intensity = intensity.unwrap_or(DEFAULT_INTENSITY) * share;
        entry = Entry { role, ..Entry::feeling(word, emotion, intensity) };
    }
    if role != Role::Ordinary {
        let weight = weight.map(|cell| number(cell, "weight", 0.0..=2.0)).transpose()?;
        entry.weight = hundredths(weight.unwrap_or(default_weight));
    }
    entry.count = row.cell(columns.count).and_then(|cell| cell.parse().ok());
    Ok(entry)
}

fn named_role(name: &str) -> Option<(Role, f32)> {
    let known = ROLES.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
    known.map(|(_, role, weight)| (role, weight))
}

fn nrc_emotion(name: &str) -> Option<(Emotion, f32)> {
    let known = NRC.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
    known.map(|(_, emotion, share)| (emotion, share))
}

fn named_emotion(name: &str) -> Option<(Emotion, f32)> {
    let in_chinese = |&emotion: &Emotion| CHINESE_NAMES[emotion as usize].contains(&name);
    let ours = Emotion::from_name(name).or_else(|| Emotion::ALL.into_iter().find(in_chinese));
    ours.map(|emotion| (emotion, 1.0)).or_else(|| nrc_emotion(name))
}
