//! Compiles the table behind [`classpulse_engine::Folding`].

use crate::char_table;
use std::sync::LazyLock;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The table that folds width, case, accents and traditional characters.
pub fn compile() -> Vec<u8> {
    static TABLE: LazyLock<Vec<u16>> = LazyLock::new(|| {
        // Blocks that chat uses; every further one costs a microcontroller flash.
        let blocks = [
            '\0'..='\u{52F}',
            '\u{1E00}'..='\u{24FF}',
            '\u{2F00}'..='\u{303F}',
            '\u{4E00}'..='\u{9FFF}',
            '\u{FE10}'..='\u{FFEF}',
            '\u{1D400}'..='\u{1D7FF}',
        ];
        char_table::compile(blocks.into_iter().flatten().filter_map(|character| {
            let plain = plain_form(character);
            u16::try_from(u32::from(plain))
                .ok()
                .filter(|_| plain != character)
                .map(|plain| (character, plain))
        }))
    });
    bytemuck::cast_slice(&TABLE).to_vec()
}

fn plain_form(character: char) -> char {
    match character {
        '\n' | '\r' => return character,
        '‘' | '’' => return '\'',
        '“' | '”' => return '"',
        // The converter takes these for traditional forms, but simplified text uses them too.
        '么' | '著' | '乾' => return character,
        _ if character.is_whitespace() => return ' ',
        _ => {}
    }
    let bare: String = character.nfkd().filter(|&part| !is_combining_mark(part)).collect();
    let plain = fast2s::convert(&bare.to_lowercase());
    match plain.parse() {
        // ≠ decomposes to = and a stroke, and ￣ to a space and a bar: keep what is not a letter.
        Ok(plain) if char::is_alphabetic(plain) || character.nfkd().count() == 1 => plain,
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use classpulse_engine::Folding;

    #[test]
    fn folds_width_case_accents_and_traditional_characters() {
        let table = super::compile();
        let folding = Folding::parse(&table).unwrap();
        let fold = |text: &str| text.chars().map(|c| folding.fold(c)).collect::<String>();
        assert_eq!(fold("ＮＩＣＥ！Café　don’t"), "nice!cafe don't");
        assert_eq!(fold("老師講得真好，聽不懂這裡為什麼"), "老师讲得真好,听不懂这里为什么");
        assert_eq!(fold("什么≠😭…"), "什么≠😭…");
    }
}
