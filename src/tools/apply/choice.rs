//! Which of the declarations that bear a parameter's name are the parameter's.

use anyhow::{Result, bail};

use super::NewValue;
use super::declaration::{Declaration, Role, ValueForm};
use super::literal::number;
use super::scale::Site;
use super::source_file::SourceFile;

/// A declaration, after the number of its file.
pub type Found<'a> = (usize, &'a Declaration);

/// The one that holds the value, and those that repeat it as the option's default. There are none
/// if the value itself is not among them, since a new default alone would change no play.
pub fn declarations_of<'a>(
    value: &NewValue,
    mut found: Vec<Found<'a>>,
    files: &[SourceFile],
) -> Result<Vec<Found<'a>>> {
    found.dedup_by_key(|(file, declaration)| (*file, declaration.form.offset()));
    found.retain(|(_, it)| {
        it.form.first_literal().is_none_or(|first| first.value.is_of_the_kind_of(&value.from))
    });
    let printed: Vec<_> = found.extract_if(.., |(_, it)| it.role == Role::Printed).collect();
    drop_uses(value, &mut found);
    drop_namesakes(value, &mut found);
    if !found.iter().any(|(_, it)| has_literal(it)) {
        return Ok(Vec::new());
    }
    let has = |role| found.iter().any(|(_, it)| it.role == role && has_literal(it));
    let is_variable_and_option = found.len() == 2 && has(Role::Global) && has(Role::Registered);
    if found.len() > 1 && !is_variable_and_option {
        let place = |&(file, it): &Found| files[file].place(it.form.offset());
        bail!(
            "{}: {} is declared {} times; keep one of them, or leave out a file",
            Vec::from_iter(found.iter().map(place)).join(" and "),
            value.name,
            found.len()
        );
    }
    Ok([found, printed].concat())
}

/// Leaves out the macros that only offer a variable as an option.
fn drop_uses(value: &NewValue, found: &mut Vec<Found>) {
    let is_variable = |it: &&Declaration| {
        it.role == Role::Global
            && !matches!(
                it.form,
                ValueForm::Pair { .. } | ValueForm::Expression { is_listed: true, .. }
            )
    };
    let variables: Vec<_> = found.iter().map(|(_, it)| *it).filter(is_variable).collect();
    found.retain(|(_, it)| match &it.form {
        ValueForm::Expression { is_listed: true, .. } => {
            variables.iter().all(|other| other.path != it.path)
        }
        ValueForm::Pair { first, second } => {
            let ends = first.value.as_number().map(|first| (first, *second));
            let site = Site { literal: first, range: None, others: &[*second] };
            let is_value =
                [&value.from, &value.to].iter().any(|it| site.scale_to(it, value).is_some());
            let holds_start = (ends.zip(number(&value.from)))
                .is_some_and(|((min, max), from)| (min..=max).contains(&from));
            variables.is_empty() && ends != value.range && (is_value || !holds_start)
        }
        _ => true,
    });
}

/// A function may have a variable of its own that shares its name with a parameter.
fn drop_namesakes(value: &NewValue, found: &mut Vec<Found>) {
    if found.iter().any(|(_, it)| it.role == Role::Global && has_literal(it)) {
        let has_start = |it: &Declaration| {
            it.form.first_literal().is_some_and(|it| it.value.equals(&value.from))
        };
        found.retain(|(_, it)| it.role != Role::Local || has_start(it));
    }
    let is_in_function = |it: &Declaration| matches!(it.role, Role::Local | Role::Assigned);
    if !found.iter().any(|(_, it)| is_in_function(it) && has_literal(it)) {
        found.retain(|(_, it)| !is_in_function(it));
    }
}

fn has_literal(declaration: &Declaration) -> bool {
    declaration.form.first_literal().is_some()
}
