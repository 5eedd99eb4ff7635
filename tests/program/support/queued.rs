//! Reads the JSON of `plylab queue`.

use serde_json::Value;

#[track_caller]
pub fn change<'a>(queue: &'a Value, name: &str) -> &'a Value {
    let found = queue["changes"].as_array().unwrap().iter().find(|change| change["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {queue}"))
}

/// "NAME STATE" for each change, in the table's order.
pub fn states(queue: &Value) -> Vec<String> {
    named(&queue["changes"], "state")
}

/// "NAME VERDICT" for each stage that the change has begun.
pub fn stages(change: &Value) -> Vec<String> {
    named(&change["stages"], "verdict")
}

fn named(list: &Value, key: &str) -> Vec<String> {
    let text = |entry: &Value, key: &str| entry[key].as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(|it| text(it, "name") + " " + &text(it, key)).collect()
}
