//! One self-contained, printable page about a lesson, or about several.

mod chapter;
mod comparison;
mod moments;
mod words;

use classpulse_formats::page::Page;

pub use words::Language;

use crate::lesson::Totals;
use crate::store::{self, Import, Lesson, Message, Section, Store};
use chapter::Chapter;
use comparison::Row;

/// The most earlier lessons in the comparison.
const MOST_EARLIER: usize = 60;

/// A lesson to report on in full.
struct Subject {
    title: String,
    date: Option<String>,
    device: String,
    duration: f64,
    sections: Vec<Section>,
    messages: Vec<Message>,
}

/// Reports on each file in turn, and compares them.
pub fn from_files(files: Vec<Import>, language: Language) -> String {
    let subject = |Import { title, messages }| {
        let (date, device, duration, sections) = Default::default();
        Ok(Subject { title, date, device, duration, sections, messages })
    };
    render(files.into_iter().map(subject), Vec::new(), language).expect("only a database can fail")
}

/// Reports on each of `lessons`, and compares them with those that came before the first.
pub fn from_store(store: &Store, lessons: &[Lesson], language: Language) -> store::Result<String> {
    let all = in_order(store)?;
    let before = all.iter().take_while(|other| lessons.iter().all(|lesson| lesson.id != other.id));
    let mut earlier = Vec::new();
    for lesson in before.collect::<Vec<_>>().into_iter().rev() {
        let mut totals = Totals::default();
        store.each_message(lesson, |message| {
            if !message.hidden {
                totals.add(&message);
            }
            store::Result::Ok(())
        })?;
        if totals.tally.messages > 0 {
            earlier.insert(
                0,
                Row::new(&lesson.title, lesson.date.as_deref(), &lesson.device, &totals),
            );
        }
        if earlier.len() == MOST_EARLIER {
            break;
        }
    }
    let subject = |lesson: &Lesson| {
        let Lesson { title, date, device, duration, sections, .. } = lesson.clone();
        Ok(Subject { title, date, device, duration, sections, messages: store.messages(lesson)? })
    };
    render(lessons.iter().map(subject), earlier, language)
}

/// The lessons from earliest to latest. One with no date follows the one stored before it.
pub fn in_order(store: &Store) -> store::Result<Vec<Lesson>> {
    let mut latest = None;
    let date = |lesson: Lesson| {
        latest = lesson.date.clone().or(latest.take());
        (latest.clone(), lesson)
    };
    let mut dated: Vec<_> = store.lessons()?.into_iter().map(date).collect();
    dated.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(dated.into_iter().map(|(_, lesson)| lesson).collect())
}

fn render(
    subjects: impl ExactSizeIterator<Item = store::Result<Subject>>,
    mut rows: Vec<Row>,
    language: Language,
) -> store::Result<String> {
    let is_single = subjects.len() == 1;
    let mut page = Page::new(language.word("report"), language.tag());
    for subject in subjects {
        let chapter = Chapter::new(subject?, language);
        rows.push(chapter.row());
        if is_single {
            page = Page::new(chapter.title(), language.tag());
            chapter.write_body(&mut page);
            comparison::write(&mut page, &rows, language);
        } else {
            chapter.write_body(page.chapter(chapter.title()));
        }
        chapter.write_appendix(&mut page);
    }
    if !is_single {
        comparison::write(&mut page, &rows, language);
    }
    Ok(page.finish())
}

fn percent(part: i64, whole: i64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
