//! Writes a scene over the text of an earlier one, and keeps its author's comments and layout.

use rustc_hash::FxHashMap;
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::Scene;
use crate::Result;
use crate::scene::files::invalid;

/// Edits `text`, which parses to `old`, as little as possible so that it parses to `new`.
pub(super) fn revise(text: &str, old: &Scene, new: &Scene) -> Result<String> {
    let keys = |scene: &Scene| scene.to_toml()?.parse::<Table>().map_err(invalid);
    let mut document: DocumentMut = text.parse().map_err(invalid)?;
    revise_table(document.as_table_mut(), &keys(old)?, &keys(new)?)?;
    let mut revised = document.to_string();

    // Removing a key or a table also removes the comments above it, which may be about something else.
    // Those are put back at the end of the file.
    let mut kept = FxHashMap::<&str, usize>::default();
    comments(&revised).for_each(|comment| *kept.entry(comment).or_default() += 1);
    let mut is_kept = |comment| {
        kept.get_mut(comment).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let orphans: String =
        comments(text).filter(|&comment| !is_kept(comment)).flat_map(|it| [it, "\n"]).collect();
    if !orphans.is_empty() {
        revised = format!("{revised}\n{orphans}");
    }
    // `toml_edit` ends its lines with LF alone.
    if text.contains("\r\n") {
        revised = revised.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    Ok(revised)
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Source::new(text).lex().filter(|token| token.kind() == TokenKind::Comment);
    tokens.map(|token| &text[token.span().start()..token.span().end()])
}

/// `old` and `new` lack the keys that have their defaults, which `written` may spell out.
fn revise_table(written: &mut dyn TableLike, old: &Table, new: &Table) -> Result<()> {
    for key in old.keys().filter(|&key| !new.contains_key(key)) {
        written.remove(key);
    }
    for (key, value) in new.iter().filter(|&(key, value)| old.get(key) != Some(value)) {
        match written.get_mut(key) {
            Some(item) => revise_item(item, old.get(key), value)?,
            None => {
                // In `{ a = 1 }`, the space before the brace belongs to the last value. Remove it, or
                // the result would be `{ a = 1 , b = 2 }`.
                let last = written.iter_mut().last().and_then(|(_, item)| item.as_value_mut());
                if let Some(last) = last.filter(|it| it.decor().suffix() == Some(&" ".into())) {
                    last.decor_mut().set_suffix("");
                }
                written.insert(key, item(value)?);
            }
        }
    }
    Ok(())
}

fn revise_item(written: &mut Item, old: Option<&Value>, new: &Value) -> Result<()> {
    if let (Some(table), Value::Table(new)) = (written.as_table_like_mut(), new) {
        return revise_table(table, old.and_then(Value::as_table).unwrap_or(&Table::new()), new);
    }
    if let (Some(Value::Array(old)), Value::Array(new)) = (old, new) {
        if let Some(tables) = written.as_array_of_tables_mut() {
            (new.len()..old.len()).rev().for_each(|index| _ = tables.remove(index));
            for added in new.iter().skip(old.len()) {
                tables.extend(item(added)?.into_table());
            }
        }
        if written.is_array_of_tables() || old.len() == new.len() {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                if let Some(element) = written.get_mut(index).filter(|_| old != new) {
                    revise_item(element, Some(old), new)?;
                }
            }
            return Ok(());
        }
    }
    let mut value = inline(new)?;
    if let Some(former) = written.as_value() {
        *value.decor_mut() = former.decor().clone();
    }
    *written = value.into();
    Ok(())
}

/// A new value, with a heading of its own if it is a table or a list of tables. If it goes into
/// an inline table, `toml_edit` makes it inline again.
fn item(value: &Value) -> Result<Item> {
    Ok(match Item::from(inline(value)?).into_table() {
        Ok(table) => table.into(),
        Err(item) => item.into_array_of_tables().map_or_else(|item| item, Item::from),
    })
}

fn inline(value: &Value) -> Result<toml_edit::Value> {
    value.to_string().parse().map_err(invalid)
}
