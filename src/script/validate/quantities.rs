//! What a report says of the variables of a valid test.

use indexmap::IndexMap;

use crate::engine::{Limit, Summary, Variable};
use crate::host::size;
use crate::script::cases::CaseLoop;
use crate::script::language::{Action, Expr, ReadKind, Syntax, visit};
use crate::script::machine::Extremes;

/// The line on a valid test names this many variables. JSON has all.
const MOST_SHOWN: usize = 12;

/// The reads that go by one name in a report.
struct Quantity {
    name: String,
    sites: Vec<usize>,
    /// The bounds as they are shown. The length of a match may have no upper bound.
    bounds: [Option<String>; 2],
}

pub struct Quantities {
    all: Vec<Quantity>,
    /// The read of the number of cases, if there is one.
    count: Option<usize>,
}

impl Quantities {
    pub fn new(syntax: &Syntax, has_limits: bool) -> Self {
        let shown = |bound: &Expr| match (bound.constant().map(|value| value.to_string()), syntax.quote(bound.at)) {
            (Some(value), _) if value.len() <= 20 => value,
            (_, written) => written,
        };
        let mut all: IndexMap<String, Quantity> = IndexMap::new();
        let positions = syntax.positions();
        for command in visit(&syntax.commands) {
            let Action::Read(read) = &command.action else { continue };
            let own = read.target.as_ref().and_then(Expr::name).map(|name| syntax.names[name].clone());
            let place = || positions(command.at);
            let (name, bounds) = match &read.kind {
                ReadKind::Regex(regex) => {
                    let (least, most) = regex.as_ref().map(|regex| regex.lengths()).unzip();
                    if least.is_some() && least == most.flatten() {
                        continue;
                    }
                    let name = format!("STRLEN({})", own.unwrap_or_else(|| format!("REGEX@{}", place())));
                    (name, [least, most.flatten()].map(|len| len.map(|len| len.to_string())))
                }
                kind => {
                    let word = if matches!(kind, ReadKind::Integer) { "INT" } else { "FLOAT" };
                    let bounds = [0, 1].map(|end| Some(shown(&read.arguments[end])));
                    (own.unwrap_or_else(|| format!("{word}@{}", place())), bounds)
                }
            };
            // A name that is used again with other bounds is another quantity.
            let is_taken = all.get(&name).is_some_and(|known| known.bounds != bounds);
            let name = if is_taken { format!("{name}@{}", place()) } else { name };
            all.entry(name.clone()).or_insert(Quantity { name, sites: Vec::new(), bounds }).sites.push(read.id);
        }
        all.values_mut().filter(|_| !has_limits).for_each(|quantity| quantity.bounds = [None, None]);
        Self { all: all.into_values().collect(), count: CaseLoop::of(syntax).ok().map(|cases| cases.count.id) }
    }

    pub fn summarise(&self, extremes: &[Extremes], bytes: u64) -> Summary {
        let mut variables = Vec::new();
        let mut shown = vec![size(bytes)];
        for Quantity { name, sites, bounds } in &self.all {
            let mut joined = Extremes::NONE;
            sites.iter().for_each(|&site| joined.join(&extremes[site]));
            let range = joined.range().map(|range| range.map(|value| value.trimmed()));
            shown.extend(range.as_ref().map(|[least, most]| match least == most {
                true => format!("{name} = {least}"),
                false => format!("{name} from {least} to {most}"),
            }));
            let limit = |end: usize| Some(Limit { shown: bounds[end].clone()?, is_reached: joined.reached[end] });
            let seen = range.map(|[least, most]| least.in_full()..=most.in_full());
            variables.push(Variable { name: name.clone(), seen, limits: [limit(0), limit(1)] });
        }
        if shown.len() > MOST_SHOWN + 1 {
            shown.splice(MOST_SHOWN + 1.., ["...".to_owned()]);
        }
        let cases = self.count.and_then(|site| extremes[site].range()?[0].count().ok()).map(u64::from);
        Summary { contents: shown.join(", "), bytes, cases, lines_per_case: None, variables, loops: Vec::new() }
    }
}
