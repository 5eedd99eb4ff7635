//! An engine with its new values, as the TOML file that stands for a list of tokens.

use serde_json::json;
use toml::{Table, Value};

use crate::game::Override;

/// `changes` are set over `engine`.
pub fn toml(comment: &str, engine: &[Override], changes: &[Override]) -> String {
    let mut file = Table::new();
    for (key, text) in engine.iter().chain(changes) {
        match key.split_once('.') {
            Some((group, name)) => {
                if let Value::Table(group) = file.entry(group).or_insert(Table::new().into()) {
                    group.insert(name.into(), typed(text));
                }
            }
            None if key == "arg" => {
                if let Value::Array(args) = file.entry(key).or_insert(Value::Array(Vec::new())) {
                    args.push(text.as_str().into());
                }
            }
            None => drop(file.insert(key.clone(), text.as_str().into())),
        }
    }
    format!("# {comment}\n{file}")
}

/// A setting as a JSON number, truth value or string.
pub fn json(text: &str) -> serde_json::Value {
    json!(typed(text))
}

/// A number or a truth value only where it reads back letter for letter.
fn typed(text: &str) -> Value {
    let float = text.parse::<f64>().ok().filter(|x| x.is_finite() && x.fract() != 0.0);
    let readings = [
        text.parse::<bool>().ok().map(|truth| (truth.to_string(), truth.into())),
        text.parse::<i64>().ok().map(|whole| (whole.to_string(), whole.into())),
        float.map(|float| (float.to_string(), float.into())),
    ];
    let exact = readings.into_iter().flatten().find(|(spelling, _)| spelling == text);
    exact.map_or_else(|| text.into(), |(_, value)| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_values_stay_what_they_were() {
        let tokens = |list: &[(&str, &str)]| -> Vec<Override> {
            list.iter().map(|&(key, value)| (key.into(), value.into())).collect()
        };
        let engine = tokens(&[("option.A.b c", "1"), ("cmd", "7"), ("arg", "-x"), ("arg", "\"]")]);
        let changes =
            tokens(&[("option.A.b c", "0.5"), ("option.Id", "007"), ("option.On", "true")]);
        let expected = toml::toml! {
            cmd = "7"
            arg = ["-x", "\"]"]
            option = { "A.b c" = 0.5, Id = "007", On = true }
        };
        assert_eq!(toml("note", &engine, &changes).parse::<Table>().unwrap(), expected);
    }
}
