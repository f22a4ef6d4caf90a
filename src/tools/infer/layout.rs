//! A sketch, with a number for each of its fields and for each part of it that repeats.

use std::ops::Range;

use super::number::UNIT;
use super::pattern::{Pattern, Tail};
use super::search::Sketch;
use super::skeleton::{POSITIONS, Rounds, Step};
use super::term::Term;

/// The scope of what a test has only once.
pub const TOP: usize = 0;

#[derive(Debug, Clone)]
pub struct Layout {
    pub sketch: Sketch,
    /// For each step: the parts of its line, and the scope that it opens or is in.
    pub parts: Vec<Vec<Part>>,
    pub step_scopes: Vec<usize>,
    pub scopes: Vec<Scope>,
    /// For each field, in the order of the text.
    pub places: Vec<Place>,
}

#[derive(Debug, Clone)]
pub enum Part {
    Field(usize),
    List {
        scope: usize,
        fields: Range<usize>,
        sentinel: Option<Vec<u8>>,
    },
    /// The word of the field `key` picks a branch, which has a scope of its own.
    Kinds {
        key: usize,
        branches: Vec<(Vec<u8>, usize, Vec<Part>)>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// The whole test, or a branch.
    Once,
    Lines,
    List,
}

#[derive(Debug, Clone, Copy)]
pub struct Scope {
    pub parent: usize,
    pub kind: ScopeKind,
    /// Its variables are fields, in the scale of [`UNIT`].
    pub count: Option<Term>,
}

#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub scope: usize,
    pub step: usize,
    /// Its position in the line, if that is fixed.
    position: Option<usize>,
}

impl Layout {
    pub fn new(sketch: Sketch) -> Option<Self> {
        let top = Scope { parent: TOP, kind: ScopeKind::Once, count: None };
        let (parts, step_scopes, places) = Default::default();
        let mut layout = Self { sketch: sketch.clone(), parts, step_scopes, scopes: vec![top], places };
        let mut scope = TOP;
        for (step, (own, pattern)) in sketch.steps.iter().zip(&sketch.patterns).enumerate() {
            scope = match own {
                Step::Open(Rounds::Counted(term)) => layout.add_scope(scope, ScopeKind::Lines, Some(*term))?,
                Step::Open(_) => layout.add_scope(scope, ScopeKind::Lines, None)?,
                Step::Close => layout.scopes[scope].parent,
                Step::Line => scope,
            };
            let parts =
                pattern.as_ref().map_or(Some(Vec::new()), |pattern| layout.add_parts(pattern, step, scope, 0))?;
            layout.parts.push(parts);
            layout.step_scopes.push(scope);
        }
        Some(layout)
    }

    fn add_scope(&mut self, parent: usize, kind: ScopeKind, count: Option<Term>) -> Option<usize> {
        let field = |variable: usize| {
            let is_it =
                |place: &Place| place.step == variable / POSITIONS && place.position == Some(variable % POSITIONS);
            self.places.iter().rposition(is_it)
        };
        let count = match count {
            Some(Term::Constant(count)) => Some(Term::Constant(count * UNIT)),
            Some(term) => Some(term.renamed(field)?),
            None => None,
        };
        self.scopes.push(Scope { parent, kind, count });
        Some(self.scopes.len() - 1)
    }

    fn add_fields(
        &mut self,
        scope: usize,
        step: usize,
        positions: impl Iterator<Item = Option<usize>>,
    ) -> Range<usize> {
        let first = self.places.len();
        self.places.extend(positions.map(|position| Place { scope, step, position }));
        first..self.places.len()
    }

    fn add_parts(&mut self, pattern: &Pattern, step: usize, scope: usize, start: usize) -> Option<Vec<Part>> {
        let head = self.add_fields(scope, step, (start..pattern.head).map(Some));
        let mut parts = Vec::from_iter(head.clone().map(Part::Field));
        let (count, group, after, sentinel) = match &pattern.tail {
            Tail::None => return Some(parts),
            Tail::List { count, group, after } => (Some(*count), *group, *after, None),
            Tail::Free { sentinel } => (None, 1, 0, sentinel.clone()),
            Tail::Kinds(kinds) => {
                let branch = |(word, pattern): &(Vec<u8>, Pattern)| {
                    let own = self.add_scope(scope, ScopeKind::Once, None)?;
                    Some((word.clone(), own, self.add_parts(pattern, step, own, 1)?))
                };
                parts.push(Part::Kinds { key: head.start, branches: kinds.iter().map(branch).collect::<Option<_>>()? });
                return Some(parts);
            }
        };
        let own = self.add_scope(scope, ScopeKind::List, count)?;
        parts.push(Part::List {
            scope: own,
            fields: self.add_fields(own, step, std::iter::repeat_n(None, group)),
            sentinel,
        });
        parts.extend(self.add_fields(scope, step, std::iter::repeat_n(None, after)).map(Part::Field));
        Some(parts)
    }

    /// A scope, and then those around it.
    pub fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&own| (own != TOP).then(|| self.scopes[own].parent))
    }

    pub fn scope_of(&self, field: usize) -> usize {
        self.places[field].scope
    }

    pub fn fields_of(&self, scope: usize) -> impl Iterator<Item = usize> {
        (0..self.places.len()).filter(move |&field| self.scope_of(field) == scope)
    }

    /// Whether the fields of a scope have a round before and a round after.
    pub fn repeats(&self, scope: usize) -> bool {
        let own = self.scopes[scope];
        own.kind != ScopeKind::Once && !matches!(own.count, Some(Term::Positive(_)))
    }

    /// The loop whose round a [`Term::Index`] in this scope means. A list within rows, such as the prerequisites of each
    /// task, goes by the row.
    pub fn indexed(&self, scope: usize) -> Option<usize> {
        let mut loops = self.outwards(scope).filter(|&own| self.repeats(own));
        let inner = loops.next()?;
        loops.next().filter(|&outer| self.scopes[inner].kind == ScopeKind::List && self.is_rows(outer)).or(Some(inner))
    }

    /// Whether each round of a scope is one line.
    pub fn is_rows(&self, scope: usize) -> bool {
        // The steps in it are its opening and that line.
        self.step_scopes.iter().filter(|&&own| own == scope).count() == 2 && self.scopes[scope].kind == ScopeKind::Lines
    }

    /// The earlier fields that have one value when `field` is read, the nearest first.
    pub fn visible(&self, field: usize) -> impl Iterator<Item = usize> {
        (0..field)
            .rev()
            .filter(move |&other| self.outwards(self.scope_of(field)).any(|own| own == self.scope_of(other)))
    }

    /// The scopes that a field is the count of, or a part of it.
    pub fn counted_by(&self, field: usize) -> impl Iterator<Item = usize> {
        (0..self.scopes.len())
            .filter(move |&own| self.scopes[own].count.is_some_and(|count| count.variables().contains(&field)))
    }

    pub fn is_count(&self, field: usize) -> bool {
        self.counted_by(field).next().is_some()
    }

    /// Whether a field tells kinds of line apart.
    pub fn is_key(&self, field: usize) -> bool {
        self.parts.iter().flatten().any(|part| matches!(part, Part::Kinds { key, .. } if *key == field))
    }

    /// How many of its lists have a count in the test.
    pub fn counts(&self) -> usize {
        self.scopes.iter().filter(|scope| scope.count.is_some_and(|count| !matches!(count, Term::Constant(_)))).count()
    }
}
