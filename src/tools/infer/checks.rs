//! The commands that check a format's rules, and where in the script each of them goes.

use super::field::Kind;
use super::format::{Claim, Format};
use super::layout::TOP;
use super::names::Names;
use super::number::{UNIT, spelt};
use super::rules::{Property, Relation, Rule, RuleKind};
use super::term::Term;

/// A line of a script that belongs to a rule.
#[derive(Debug, Clone)]
pub struct Check {
    pub text: String,
    pub rule: Rule,
    pub comment: String,
}

pub struct Checks<'a> {
    format: &'a Format<'a>,
    pub names: Names,
    pub claims: Vec<Claim>,
    /// For each field: the terms that stand in place of its bounds, and what follows its read.
    pub bounds: Vec<[Option<Term>; 2]>,
    pub following: Vec<Vec<Check>>,
    /// For each scope: what goes before its loop and after it, and whether its rounds are numbered.
    pub before: Vec<Vec<Check>>,
    pub after: Vec<Vec<Check>>,
    pub is_indexed: Vec<bool>,
}

/// The start, each round and the end of a rule's loop, and the rule in words.
type Commands = ([Vec<String>; 3], String);

impl<'a> Checks<'a> {
    /// With `inlines`, a rule such as `u <= n` becomes the bound of a read where it can.
    pub fn new(format: &'a Format<'a>, inlines: bool) -> Self {
        let layout = format.layout;
        let scopes = layout.scopes.len();
        let mut checks = Self {
            format,
            names: Names::of(format),
            claims: format.essential(),
            bounds: vec![[None; 2]; format.fields.len()],
            following: vec![Vec::new(); format.fields.len()],
            before: vec![Vec::new(); scopes],
            after: vec![Vec::new(); scopes],
            is_indexed: vec![false; scopes],
        };
        for own in layout.scopes.iter().filter(|own| own.count.is_some_and(Term::has_index)) {
            checks.is_indexed[layout.indexed(own.parent).unwrap_or(TOP)] = true;
        }
        for Claim { rule, .. } in &checks.claims {
            let scope = layout.scope_of(rule.field);
            match rule.kind {
                RuleKind::Compare(_, term) if term.has_index() => {
                    checks.is_indexed[layout.indexed(scope).unwrap_or(TOP)] = true
                }
                RuleKind::Distinct(_) | RuleKind::Graph(Property::Simple, _) => checks.is_indexed[scope] = true,
                _ => {}
            }
        }
        for claim @ Claim { rule, .. } in checks.claims.clone() {
            let scope = layout.scope_of(rule.field);
            if inlines && checks.inline(rule) {
                continue;
            }
            let (commands, mut comment) = checks.commands(rule);
            if !claim.is_confirmed {
                comment = if comment.is_empty() { "A guess".to_owned() } else { format!("A guess: {comment}") };
            }
            let [before, each, after] = commands.map(|lines| {
                let check = |text: String| Check {
                    comment: if text.contains("ASSERT") { comment.clone() } else { String::new() },
                    text,
                    rule,
                };
                Vec::from_iter(lines.into_iter().map(check))
            });
            checks.before[scope].extend(before);
            checks.following[rule.field].extend(each);
            checks.after[scope].extend(after);
        }
        checks
    }

    /// Makes a term the bound of its read, if it never goes beyond the constant that it replaces.
    fn inline(&mut self, Rule { field, kind }: Rule) -> bool {
        let own = &self.format.fields[field];
        let RuleKind::Compare(relation @ (Relation::AtMost | Relation::AtLeast), term) = kind else { return false };
        let end = usize::from(relation == Relation::AtMost);
        let range = self.format.term_range(term, self.format.layout.scope_of(field));
        let has_float = term.variables().iter().any(|&other| self.format.fields[other].kind == Kind::Float);
        let fits =
            own.kind != Kind::Word && (own.kind == Kind::Float || !has_float) && self.bounds[field][end].is_none();
        let fits = fits && range.is_some_and(|range| relation.holds(range[end], own.range[end]));
        self.bounds[field][end] = self.bounds[field][end].or(fits.then_some(term));
        fits
    }

    /// The variable that numbers the rounds of a loop.
    pub fn index(&self, scope: usize) -> String {
        let layout = self.format.layout;
        match layout.outwards(scope).skip(1).filter(|&own| self.is_indexed[own]).count() {
            0 => "i".to_owned(),
            1 => "j".to_owned(),
            depth => format!("i{depth}"),
        }
    }

    fn is_array(&self, field: usize) -> bool {
        let holds = |rule: Rule| matches!(rule.kind, RuleKind::Distinct(_)) && rule.involves(field);
        self.claims.iter().any(|claim| holds(claim.rule))
    }

    pub fn variable(&self, field: usize) -> String {
        let name = &self.names.fields[field];
        if self.is_array(field) {
            format!("{name}[{}]", self.index(self.format.layout.scope_of(field)))
        } else {
            name.clone()
        }
    }

    fn measure(&self, field: usize) -> String {
        let variable = self.variable(field);
        if self.format.fields[field].kind == Kind::Word { format!("STRLEN({variable})") } else { variable }
    }

    /// `scope` is where the term is used.
    pub fn term(&self, term: Term, scope: usize) -> String {
        term.text(|field| self.measure(field), &self.index(self.format.layout.indexed(scope).unwrap_or(TOP)))
    }

    fn commands(&mut self, Rule { field, kind }: Rule) -> Commands {
        let scope = self.format.layout.scope_of(field);
        let own = self.measure(field);
        let name = self.names.fields[field].clone();
        let only = |command: String| [Vec::new(), vec![command], Vec::new()];
        match kind {
            RuleKind::Compare(relation, term) => {
                let test = match (relation, term) {
                    (Relation::AtMost, Term::Shifted(other, -1)) => format!("< {}", self.measure(other)),
                    (Relation::AtLeast, Term::Shifted(other, 1)) => format!("> {}", self.measure(other)),
                    _ => format!("{} {}", relation.symbol(), self.term(term, scope)),
                };
                (only(format!("ASSERT({own} {test})")), String::new())
            }
            RuleKind::Parity(rest) => (only(format!("ASSERT({own} % 2 == {rest})")), String::new()),
            RuleKind::Sum(relation, total) => {
                let sum = self.names.fresh(&format!("sum{name}"));
                let mut commands =
                    [vec![format!("SET({sum} = 0)")], vec![format!("SET({sum} = {sum} + {own})")], Vec::new()];
                let test = format!("ASSERT({sum} {} {})", relation.symbol(), self.term(total, scope));
                if relation == Relation::Equal {
                    commands[2].push(test)
                } else {
                    commands[1][0] += &format!(" {test}")
                }
                (commands, String::new())
            }
            RuleKind::Order(relation, is_strict) => {
                let last = self.names.fresh(&format!("last{name}"));
                let [low, high] = self.format.fields[field].range;
                let step = i128::from(is_strict) * UNIT;
                let low = low.div_euclid(UNIT) * UNIT;
                let (start, order) =
                    if relation == Relation::AtLeast { (low - step, "rising") } else { (high + step, "falling") };
                let symbol = &relation.symbol()[..2 - usize::from(is_strict)];
                let each = format!("ASSERT({own} {symbol} {last}) SET({last} = {own})");
                (
                    [vec![format!("SET({last} = {})", spelt(start))], vec![each], Vec::new()],
                    format!("{name} is in {order} order"),
                )
            }
            RuleKind::Distinct(before) => {
                let arrays = self.names.fields[field - before..=field].join(", ");
                let count = self.format.layout.scopes[scope].count;
                let [low, _] = self.format.fields[field].range;
                let is_full = |high: Term| match (count, high) {
                    (Some(Term::Shifted(count, a)), Term::Shifted(own, b)) => {
                        count == own && i128::from(b - a + 1) * UNIT == low
                    }
                    _ => false,
                };
                let is_permutation = before == 0 && self.bounds[field][1].is_some_and(is_full);
                let comment = if is_permutation { format!("{name} is a permutation") } else { String::new() };
                (self.unique(scope, &arrays, Vec::new()), comment)
            }
            RuleKind::Graph(property, vertices) => self.graph(field, property, vertices),
        }
    }

    fn unique(&self, scope: usize, arrays: &str, each: Vec<String>) -> [Vec<String>; 3] {
        let layout = self.format.layout;
        let parent = layout.scopes[scope].parent;
        let is_nested = layout.outwards(parent).any(|own| layout.repeats(own));
        let test = format!("ASSERT(UNIQUE({arrays}))");
        // An array with no element is no variable at all.
        let may_be_zero = |&count: &Term| self.format.term_range(count, parent).is_none_or(|[low, _]| low <= 0);
        let count = layout.scopes[scope].count.filter(may_be_zero);
        let test = count.map_or(test.clone(), |count| format!("IF({} > 0) {test} END", self.term(count, parent)));
        [Vec::from_iter(is_nested.then(|| format!("UNSET({arrays})"))), each, vec![test]]
    }

    fn graph(&mut self, field: usize, property: Property, vertices: usize) -> Commands {
        let scope = self.format.layout.scope_of(field);
        let [from, to, count] = [field - 1, field, vertices].map(|own| self.variable(own));
        if property == Property::Simple {
            let [low, high] = ["low", "high"].map(|name| self.names.fresh(name));
            let index = self.index(scope);
            let set = |a: &str, b: &str| format!("SET({low}[{index}] = {a}, {high}[{index}] = {b})");
            let each = format!("IF({from} < {to}) {} ELSE {} END", set(&from, &to), set(&to, &from));
            return (self.unique(scope, &format!("{low}, {high}"), vec![each]), "no edge comes twice".to_owned());
        }
        let [up, vertex, parts] = ["up", "vertex", "parts"].map(|name| self.names.fresh(name));
        let roots = [&from, &to].map(|end| self.names.fresh(&format!("root{}", &end[..1])));
        let find = |root: &str, end: &str| {
            format!(
                "SET({root} = {end}) WHILE({up}[{root}] != {root}) SET({up}[{root}] = {up}[{up}[{root}]]) SET({root} = {up}[{root}]) END"
            )
        };
        let [a, b] = &roots;
        let mut before = vec![format!("REPI({vertex}, {count} + 1) SET({up}[{vertex}] = {vertex}) END")];
        let mut each = vec![find(a, &from), find(b, &to)];
        if property == Property::Tree {
            each.push(format!("ASSERT({a} != {b}) SET({up}[{a}] = {b})"));
            return ([before, each, Vec::new()], "the edges form a tree".to_owned());
        }
        before.push(format!("SET({parts} = {count})"));
        each.push(format!("IF({a} != {b}) SET({up}[{a}] = {b}) SET({parts} = {parts} - 1) END"));
        ([before, each, vec![format!("ASSERT({parts} == 1)")]], "the graph is connected".to_owned())
    }
}
