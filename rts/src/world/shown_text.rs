//! Keeps a stranger's text from acting on a terminal, or reordering the words around it.

/// The most characters in a message, a label, a printed line or the cause of a fault.
pub(crate) const MAX_SHOWN_CHARS: usize = 500;

fn is_harmless(letter: char) -> bool {
    // Line separators, and the marks that change the direction of writing.
    !letter.is_control() && !matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn can_be_shown(text: &str) -> bool {
    text.chars().all(is_harmless) && text.chars().count() <= MAX_SHOWN_CHARS
}

/// The start of the text, with a space for each harmful character.
pub(crate) fn shown(text: &str) -> String {
    text.chars().take(MAX_SHOWN_CHARS).map(|letter| if is_harmless(letter) { letter } else { ' ' }).collect()
}
