//! JSON fields as CSV columns, in which a spreadsheet runs no user's text as a formula.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use super::Table;

/// Puts the spreadsheets' mark for plain text, `'`, before anything that starts as a formula does.
/// For names and other text only: it would turn a negative number into text as well.
pub fn csv_text(text: &str) -> Cow<'_, str> {
    if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

/// A row for each item. `columns` names its JSON fields, as in `name,sprt/elo0`.
pub fn csv_table(columns: &str, items: impl IntoIterator<Item: Serialize>) -> Table {
    let pointers: Vec<String> = columns.split(',').map(|column| format!("/{column}")).collect();
    let mut table = Table::new(pointers.iter().filter_map(|pointer| pointer.rsplit('/').next()));
    for fields in items.into_iter().map(|item| json!(item)) {
        table.push(pointers.iter().map(|pointer| match fields.pointer(pointer) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => csv_text(text).into(),
            Some(number) => number.to_string(),
        }));
    }
    table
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
