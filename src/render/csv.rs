//! Keeps a user's text from being run as a formula when a spreadsheet opens our CSV.

use std::borrow::Cow;

use serde_json::Value;

/// Puts the spreadsheets' mark for plain text, `'`, before anything that starts as a formula does.
/// For names and other text only: it would turn a negative number into text as well.
pub fn csv_text(text: &str) -> Cow<'_, str> {
    if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// A JSON field as a cell.
pub fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => csv_text(text).into(),
        number => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_that_starts_as_a_formula_is_marked() {
        for formula in ["=1+1", "+1", "-2+3", "@SUM(A1)", "  =1", "\tx", "\rx"] {
            assert_eq!(csv_text(formula), format!("'{formula}"));
        }
        for plain in ["", "null_move.r=3", "a\"b]"] {
            assert_eq!(csv_text(plain), plain);
        }
    }
}
