//! Splits text into comparable words, for merging questions and for the blocked-word list.

/// Chinese characters, and the kana that are also written without spaces.
pub fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Each ideograph and each run of other letters or digits, in lower case and at normal width.
pub fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut in_word = false;
    for character in text.chars().map(narrow).flat_map(char::to_lowercase) {
        if is_ideograph(character) {
            words.push(character.into());
            in_word = false;
        } else if character.is_alphanumeric() {
            match words.last_mut() {
                Some(word) if in_word => word.push(character),
                _ => words.push(character.into()),
            }
            in_word = true;
        } else if !matches!(character, '\'' | '’' | '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}')
        {
            in_word = false;
        }
    }
    words
}

fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn width_case_and_punctuation_do_not_matter() {
        assert_eq!(super::words("What's ＬＵ分解, 2?"), ["whats", "lu", "分", "解", "2"]);
    }
}
