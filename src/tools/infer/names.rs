//! Plain names for a format's fields, as a statement would have them.

use std::collections::HashSet;

use super::field::Kind;
use super::format::Format;
use super::layout::{ScopeKind, TOP};
use super::rules::{Relation, Rule, RuleKind};
use super::term::Term;

pub struct Names {
    pub fields: Vec<String>,
    taken: HashSet<String>,
}

impl Names {
    pub fn of(format: &Format<'_>) -> Self {
        let mut names = Self { fields: vec![String::new(); format.fields.len()], taken: HashSet::new() };
        let rules = format.rules();
        let mut wishes = Vec::from_iter((0..format.fields.len()).map(|field| (wishes(format, &rules, field), field)));
        // The fields with the fewest suitable names choose first.
        wishes.sort_by_key(|&(letters, _)| letters.len());
        for (letters, field) in wishes {
            let letters = Vec::from_iter(letters.split(' '));
            let free = letters.iter().find(|name| !names.taken.contains(**name));
            names.fields[field] = names.fresh(free.unwrap_or(&letters[0]));
        }
        names
    }

    /// `wanted`, with a number after it if it is taken.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}{number}")));
        names.find(|name| self.taken.insert(name.clone())).expect("there is no end to them")
    }
}

/// The names that suit a field, the best first.
fn wishes(format: &Format<'_>, rules: &[Rule], field: usize) -> &'static str {
    let layout = format.layout;
    let scope = layout.scope_of(field);
    let has = |field: usize, is_it: &dyn Fn(RuleKind) -> bool| {
        rules.iter().any(|rule| rule.field == field && is_it(rule.kind))
    };
    let is_edge = |end: usize| has(end, &|kind| matches!(kind, RuleKind::Graph(..)));
    let is_range = |end: usize| {
        has(
            end,
            &|kind| matches!(kind, RuleKind::Compare(Relation::AtLeast, Term::Shifted(start, _)) if start + 1 == end && layout.scope_of(start) == scope),
        ) && !layout.is_count(end)
            && !layout.is_count(end - 1)
    };
    let is_cases = |own: usize| layout.scopes[own].kind == ScopeKind::Lines && !layout.is_rows(own);
    let is_bound = rules.iter().any(|rule| match rule.kind {
        RuleKind::Compare(Relation::AtMost | Relation::Equal, term) => {
            term.variables().contains(&field)
                && (layout.scope_of(rule.field) != scope || format.fields[rule.field].kind == Kind::Word)
        }
        _ => false,
    });
    let is_header = !layout.repeats(scope) && layout.scopes[scope].parent == TOP && scope == TOP || is_cases(scope);
    match format.fields[field].kind {
        _ if layout.is_key(field) => "op",
        Kind::Word => "s w z",
        _ if field == 0 && layout.counted_by(field).any(is_cases) && layout.fields_of(TOP).count() == 1 => "t",
        _ if is_edge(field + 1) => "u",
        _ if is_edge(field) => "v",
        _ if layout.is_count(field) && !is_header => "k",
        Kind::Integer if layout.is_count(field) || is_bound && is_header => "n m q k",
        _ if is_range(field + 1) => "l",
        _ if is_range(field) => "r",
        _ if field > 0 && is_edge(field - 1) && layout.scope_of(field - 1) == scope => "w",
        Kind::Float => "x y z r d e",
        _ if is_header && format.fields.len() == 1 => "n",
        _ if is_header && layout.scopes.len() > 1 => "k x y z d e f g h",
        _ => "a b c d e f g h x y z",
    }
}
